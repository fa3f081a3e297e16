/** For a box that scrolls and holds no control. Safari's keyboard could not reach it otherwise. */
export const SCROLLS = { tabIndex: 0 };
