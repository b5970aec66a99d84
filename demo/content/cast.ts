/** The one person in the demo. The visitor is signed in as him. */
export const ADAM = { name: "Adam (demo persona)", email: "adam@demo.invalid" };

// No model is behind these names. Their families say only which vendor's protocol the script is served in.
export const REVIEWERS = ["openai:scripted-reviewer", "anthropic:scripted-reviewer"];
export const PLANNER = "anthropic:scripted-planner";
export const AUTHOR = { model: "scripted-planner", family: "anthropic" };
export const OTHER_AUTHOR = { model: "scripted-coder", family: "openai" };
export const AGENT_NAME = "Scripted agent";

export const PROJECT = "Online shop (demo)";

export const CONVENTIONS = `- Every release can be rolled back by deploying the one before it.
- A column is dropped at least one release after its last reader.
- A change to money or to personal data names the check that proves it.
- Planned work never signs customers out or empties their baskets.`;
