import { alertsTopicOf } from '../pipeline/alerting/alert-topic.ts';
import { controlTopicOf } from '../registry/control-store.ts';
import { DEFAULT_REGISTRY_TOPIC } from '../registry/registry.ts';
import { keyTopicsOf } from '../topics/retries/keyed-writes.ts';
import type { OwnTopics } from '../topics/topics.ts';

export function ownTopicsOf(registryTopic: string = DEFAULT_REGISTRY_TOPIC): OwnTopics {
  const controlTopic = controlTopicOf(registryTopic);
  return {
    reserved: [registryTopic, controlTopic, ...keyTopicsOf(controlTopic)],
    readOnly: [alertsTopicOf(registryTopic)],
  };
}
