export interface IrValue {
  readonly name: string;
  readonly addressSpace: number;
}
export interface MetadataNode {
  readonly text: string;
}
export interface AliasMetadata {
  readonly tbaa: MetadataNode | undefined;
  readonly aliasScopes: MetadataNode | undefined;
  readonly noaliasScopes: MetadataNode | undefined;
}
