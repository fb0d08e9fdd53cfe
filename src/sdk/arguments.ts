/** Plain JavaScript has no compiler to say that a string was given where options belong. */
export function checkIsOptions(options: unknown, usage: string): void {
  if (Object.prototype.toString.call(options) !== '[object Object]') {
    throw new TypeError(`Expected an object of options, as in ${usage}.`);
  }
}

export function checkTopic(topic: unknown): void {
  if (typeof topic !== 'string' || !/^(?!\.\.?$)[\w.-]{1,249}$/.test(topic)) {
    throw new TypeError('"topic" must be 1 to 249 ASCII letters, digits, ".", "_" and "-".');
  }
}
