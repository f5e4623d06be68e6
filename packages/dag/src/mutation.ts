/** Changes a graph between its building and its scheduling. `Graph` is a `Dag`, or something that holds one. */
export interface Mutation<Graph> {
  /** The version of the plug-in interface that this was written for. */
  readonly apiVersion: 1;
  /** Given as the origin of the edges that it adds. */
  readonly name: string;
  apply(graph: Graph): void;
}
