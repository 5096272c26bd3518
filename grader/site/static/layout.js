// What is in view: the lesson or the code on a narrow screen, the panel, and the panel's height.
import { byId } from "./dom.js";

const KEY_STEP = 32;

function press(buttons, isPressed) {
  for (const button of buttons) button.ariaPressed = isPressed(button);
}

export function showSide(side) {
  document.querySelector("main").dataset.side = side;
  press(byId("sides").children, (button) => button.dataset.side === side);
}

export function showPanel(name) {
  showSide("bench");
  byId("bench").dataset.showing = name;
  for (const panel of document.querySelectorAll(".panel")) panel.hidden = panel.id !== name;
  press(document.querySelectorAll("[data-panel]"), (button) => button.dataset.panel === name);
}

/** `onPanel` hears the name of a panel that the student opens. */
export function connectLayout(onPanel) {
  for (const button of byId("sides").children) button.onclick = () => showSide(button.dataset.side);
  for (const button of document.querySelectorAll("[data-panel]")) {
    button.onclick = () => {
      showPanel(button.dataset.panel);
      onPanel(button.dataset.panel);
    };
  }
  const [divider, panels] = [byId("divider"), byId("panels")];
  const resize = (pixels) => (panels.style.height = `${pixels}px`);
  divider.onpointerdown = (event) => divider.setPointerCapture(event.pointerId);
  divider.onpointermove = ({ pointerId, clientY }) => {
    if (divider.hasPointerCapture(pointerId)) resize(panels.getBoundingClientRect().bottom - clientY);
  };
  divider.onkeydown = ({ key }) => {
    const step = { ArrowUp: KEY_STEP, ArrowDown: -KEY_STEP }[key];
    if (step) resize(panels.offsetHeight + step);
  };
}
