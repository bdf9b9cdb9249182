import { keepKey, session } from "../core/api.js";
import { form, h, note } from "../core/dom.js";

export function signInView({ reload }) {
  const key = h("input", { type: "password", required: true, autocomplete: "off" });
  const lasting = h("input", { type: "checkbox" });
  const signIn = () => {
    keepKey(key.value, { lasting: lasting.checked });
    reload();
  };
  return [
    form(
      "form.sign-in.box",
      signIn,
      h("img", { src: "/console/icon.svg", alt: "" }),
      h("h1", "Sign in"),
      note("Enter this service’s API key. ", h("code", "styletwins key"), " prints it."),
      session.wasRefused && h("p.failure", { role: "alert" }, "That key was not accepted."),
      h("label.field", "API key", key),
      h("label", lasting, " Stay signed in on this device"),
      h("button.primary", "Open the console"),
    ),
  ];
}
