// The site's files come as scripts, which load from any host, and from a folder too.
const arrivals = new Map<string, (value: unknown) => void>();
const assets = new Map<string, Promise<unknown>>();

Object.assign(globalThis, { msAsset: (name: string, value: unknown) => arrivals.get(name)?.(value) });

export function asset<Value = string>(name: string): Promise<Value> {
  const load = (resolve: (value: unknown) => void, reject: (error: Error) => void): void => {
    arrivals.set(name, resolve);
    const script = Object.assign(document.createElement('script'), { src: `assets/${name}.js` });
    script.addEventListener('error', () => {
      assets.delete(name);
      reject(new Error(`${script.src} could not be loaded`));
    });
    document.head.append(script);
  };
  if (!assets.has(name)) assets.set(name, new Promise(load));
  return assets.get(name) as Promise<Value>;
}
