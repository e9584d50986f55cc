/** The types of `html` and `svg`, which JSDoc would write less clearly. */

type TagName<Tag extends string> = Tag extends `${infer Name}.${string}` ? Name : Tag;

/** "input.scrub" makes an `HTMLInputElement`. */
export type ElementOf<Tag extends string> = HTMLElementTagNameMap[TagName<Tag> & keyof HTMLElementTagNameMap];

type Listeners = { [Type in keyof HTMLElementEventMap as `on${Type}`]?: (event: HTMLElementEventMap[Type]) => void };

export type Attributes = Listeners & Record<string, string | number | boolean | undefined | ((event: never) => void)>;

/** Not a number, so that `count && node` cannot put a 0 on the page. */
export type Child = Node | string | false | null | undefined;

/** Lists are flattened by one level only. */
export type Children = Child | Child[];
