// The least that avsc needs to store dates, times and decimals that come as text. It checks less than Headgate does.
import avsc from 'avsc';

const DAY_MS = 86_400_000;

class Timestamp extends avsc.types.LogicalType {
  override _toValue(text: string): number {
    return Date.parse(text);
  }
}

class Day extends avsc.types.LogicalType {
  override _toValue(text: string): number {
    return Date.parse(text) / DAY_MS;
  }
}

/** Exact up to 14 digits, which spares it BigInt. */
class Decimal extends avsc.types.LogicalType {
  readonly factor: number;

  constructor(schema: avsc.Schema, options: unknown) {
    super(schema, options);
    this.factor = 10 ** (schema as unknown as { scale: number }).scale;
  }

  override _toValue(text: string): Buffer {
    const unscaled = Math.round(Number(text) * this.factor);
    let length = 1;
    for (let limit = 128; unscaled >= limit || unscaled < -limit; limit *= 256) length++;
    const bytes = Buffer.allocUnsafe(length);
    bytes.writeIntBE(unscaled, 0, length);
    return bytes;
  }
}

export const LOGICAL_TYPES = { 'timestamp-millis': Timestamp, date: Day, decimal: Decimal };
