import './topic.css';
import type { VNode } from 'preact';
import { api } from '../api.ts';
import { Chart } from '../chart.tsx';
import { subjectPage } from '../schemas/subject.ts';
import { latest, ratePoints, rejectedBy, storedIn, useTraffic } from '../traffic.ts';
import { Card, Link, Loaded, Page } from '../ui.tsx';
import { useLoad } from '../use-load.ts';
import { Consumers } from './consumers.tsx';
import { exampleOf, type JsonSchema } from './example.ts';
import { topicPath } from './offsets.ts';
import { Records } from './records.tsx';
import { SendForm } from './send-form.tsx';
import { Snippets } from './snippets.tsx';

function Rates({ topic }: { topic: string }): VNode {
  return (
    <Loaded state={useTraffic()}>
      {(traffic) =>
        latest(traffic).stats === null ? (
          <p class="muted">Rates need the grant describe:*.</p>
        ) : (
          <div class="columns">
            <Card title="Stored each second through this node">
              <Chart label="Throughput" series={[{ name: 'Stored', points: ratePoints(traffic, storedIn(topic)) }]} />
            </Card>
            <Card title="Rejected each second">
              <div class="rejections">
                <Chart
                  label="Rejections"
                  series={[{ name: 'Rejected', points: ratePoints(traffic, rejectedBy(topic)) }]}
                />
              </div>
            </Card>
          </div>
        )
      }
    </Loaded>
  );
}

export function TopicPage({ topic }: { topic: string }): VNode {
  const example = useLoad(
    async (signal) => exampleOf(await api<JsonSchema>(`/v1${topicPath(topic)}/schema`, { signal })),
    [],
  );
  return (
    <Page title={topic} actions={<Link to={subjectPage(`${topic}-value`)}>View schema</Link>}>
      <Rates topic={topic} />
      <div class="topic-work">
        <Records topic={topic} />
        <Card title="Write to this topic">
          <Loaded state={example}>{(data) => <SendForm topic={topic} example={data} />}</Loaded>
        </Card>
      </div>
      <Consumers topic={topic} />
      {example.data !== undefined && (
        <Card title="From your own code">
          <div class="snippets">
            <Snippets topic={topic} example={example.data} />
          </div>
        </Card>
      )}
    </Page>
  );
}
