// Redrawing that leaves alone whatever has not changed, and whatever is focused or selected.
import { type Content, h, isInUse } from "../dom.js";

export interface View<Data> {
  element: HTMLElement;
  show: (data: Data) => void;
}

/** Keeps the children of `parent` in step with a list. */
export function keyed<Item>(
  parent: HTMLElement,
  keyOf: (item: Item) => string,
  draw: (item: Item) => HTMLElement,
): View<readonly Item[]> {
  const drawn = new Map<string, { element: HTMLElement; version: string }>();

  function show(items: readonly Item[]): void {
    const versions = new Map(items.map((item) => [keyOf(item), JSON.stringify(item)]));
    for (const [key, { element, version }] of drawn) {
      if (versions.get(key) === version || isInUse(element)) continue;
      element.remove();
      drawn.delete(key);
    }
    let previous: HTMLElement | undefined;
    for (const item of items) {
      const key = keyOf(item);
      if (!drawn.has(key)) {
        const element = draw(item);
        drawn.set(key, { element, version: versions.get(key)! });
        if (previous) previous.after(element);
        else parent.prepend(element);
      }
      previous = drawn.get(key)!.element;
    }
  }

  return { element: parent, show };
}

/** Redraws a single value when it changes. */
export function slot<Data>(draw: (data: Data) => Content): View<Data> {
  const { element, show } = keyed<Data>(
    h("div.slot"),
    () => "",
    (data) => h("div.slot", {}, draw(data)),
  );
  return { element, show: (data) => show([data]) };
}
