// How a bot of your own asks broodbook for a plan. Call `howToBreed` from its command handler, or try it:
//   node examples/bot.mjs RainHawk
// Plans need no token. With a member's token in BROODBOOK_TOKEN, the input can name their `stable`.

const { BROODBOOK_URL = "http://127.0.0.1:8080", BROODBOOK_TOKEN } = process.env;

const query = `query ($target: String!) {
  plan(input: { target: $target }) {
    plans { steps { instructions } picture { url } }
    unreachable { reason }
    userErrors { message }
  }
}`;

/** @param {string} target What the user typed. It goes in as a variable, never into the query's text. */
async function howToBreed(target) {
  const response = await fetch(`${BROODBOOK_URL}/graphql`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      ...(BROODBOOK_TOKEN && { Authorization: `Bearer ${BROODBOOK_TOKEN}` }),
    },
    body: JSON.stringify({ query, variables: { target } }),
  });
  const { data, errors } = await response.json();
  if (errors) throw new Error(errors[0].message);
  const { plans, unreachable, userErrors } = data.plan;
  if (plans.length === 0) return userErrors[0]?.message ?? unreachable.reason;
  /** @type {{ steps: { instructions: string[] }[], picture: { url: string } }} */
  const { steps, picture } = plans[0];
  return [...steps.map((step, at) => `${at + 1}. ${step.instructions.join(" ")}`), picture.url].join("\n");
}

console.log(await howToBreed(process.argv[2] ?? "RainHawk"));
