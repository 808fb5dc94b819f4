// One gesture on a button acts once. This module needs no server.

/**
 * Guard all the buttons within `root`. One with `data-repeats` may be clicked in quick succession.
 * @param {HTMLElement} root
 */
export function actOnce(root) {
  let hasActed = false;  // whether the first of a series of clicks pressed a button

  // The first click may have drawn something else under the pointer, so any target is spared.
  /** @param {MouseEvent} event */
  function dropRepeat(event) {
    if (event.detail < 2 || !hasActed) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {MouseEvent} event */
  function noteClick({ target, detail }) {
    if (detail === 0) return;  // from the keyboard
    const button = target instanceof Element ? target.closest("button") : null;
    if (detail === 1) hasActed = button !== null && !("repeats" in button.dataset);
    // With the focus left on it, Space or Enter would press it again.
    button?.blur();
    const around = button?.parentElement?.closest("[tabindex]");
    if (around instanceof HTMLElement) around.focus({ preventScroll: true });
  }

  root.addEventListener("mousedown", dropRepeat, true);
  root.addEventListener("click", dropRepeat, true);
  root.addEventListener("click", noteClick, true);
}
