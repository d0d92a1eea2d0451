// How a bot of your own keeps a stable for each of its users, plans from it, and hears when the game changes.
// It needs a delegating token in BROODBOOK_TOKEN. Call these functions from its handlers, or try it:
//   node examples/bot.mjs RainHawk USER
// Node 20 needs --experimental-websocket. With no token, it only plans, from nothing.

const { BROODBOOK_URL = "http://127.0.0.1:8080", BROODBOOK_TOKEN } = process.env;
const STABLE = "farm";

/**
 * What a user typed goes in as a variable, never into the query's text.
 * @param {string | undefined} user The id that your platform knows them by.
 * @param {string} query
 * @param {object} variables
 * @returns {Promise<any>}
 */
async function ask(user, query, variables) {
  const response = await fetch(`${BROODBOOK_URL}/graphql`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      ...(user && { Authorization: `Bearer ${BROODBOOK_TOKEN}`, "Broodbook-User": user }),
    },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await response.json();
  if (errors) throw new Error(errors[0].message);
  return data;
}

/**
 * Each user has an account of their own, so all can have a stable of the same name.
 * @param {string} user
 * @returns {Promise<void>}
 */
async function ensureStable(user) {
  const { stable } = await ask(user, "query ($id: ID!) { stable(id: $id) { id } }", { id: STABLE });
  const create = "mutation ($name: String!) { stableCreate(input: { name: $name }) { stable { id } } }";
  if (!stable) await ask(user, create, { name: STABLE });
}

/**
 * @param {string} target
 * @param {string} [user]
 * @returns {Promise<string>}
 */
async function howToBreed(target, user) {
  const query = `query ($target: String!, $stable: ID) {
    plan(input: { target: $target, stable: $stable }) {
      plans { steps { instructions } picture { url } }
      unreachable { reason }
      userErrors { message }
    }
  }`;
  if (user) await ensureStable(user);
  const { plans, unreachable, userErrors } = (await ask(user, query, { target, stable: user && STABLE })).plan;
  if (plans.length === 0) return userErrors[0]?.message ?? unreachable.reason;
  /** @type {{ steps: { instructions: string[] }[], picture: { url: string } }} */
  const { steps, picture } = plans[0];
  return [...steps.map((step, at) => `${at + 1}. ${step.instructions.join(" ")}`), picture.url].join("\n");
}

/**
 * A real bot would use the package graphql-ws, which also connects again after a break.
 * @param {string} game
 * @param {(news: string) => void} tell
 * @returns {void}
 */
function followGame(game, tell) {
  const query = "subscription ($game: String!) { gameChanged(game: $game) { revision author note } }";
  const socket = new WebSocket(`${BROODBOOK_URL.replace("http", "ws")}/graphql`, "graphql-transport-ws");
  const say = (/** @type {object} */ message) => socket.send(JSON.stringify(message));
  socket.onopen = () => say({ type: "connection_init", payload: { authorization: `Bearer ${BROODBOOK_TOKEN}` } });
  socket.onclose = ({ reason }) => tell(`No longer following ${game}: ${reason || "the connection was lost"}`);
  socket.onmessage = ({ data }) => {
    const { type, payload } = JSON.parse(data);
    if (type === "connection_ack") {
      say({ type: "subscribe", id: "1", payload: { query, variables: { game } } });
      tell(`Following ${game}`);
    } else if (type === "next") {
      const { revision, author, note } = payload.data.gameChanged;
      tell(`${author} made revision ${revision} of ${game}: ${note ?? "no note"}`);
    } else if (type === "error") {
      socket.close(1000, "refused");
    }
  };
}

const [target = "RainHawk", user] = process.argv.slice(2);
console.log(await howToBreed(target, BROODBOOK_TOKEN && user));
if (BROODBOOK_TOKEN && user) followGame("dwm2", console.log);
