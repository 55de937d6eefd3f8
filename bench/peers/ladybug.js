// Serves prepared queries from a Ladybug database in memory. peer.go has the protocol.
const reply = (value) => console.log(JSON.stringify(value, (_, v) => (typeof v === "bigint" ? Number(v) : v)));

function load({ folder, threads, statements, queries }) {
  let ladybug;
  try {
    ladybug = require("@ladybugdb/core");
  } catch (error) {
    reply({ missing: error.message.split("\n")[0] });
    return null;
  }
  process.chdir(folder);
  const connection = new ladybug.Connection(new ladybug.Database(":memory:"), threads);
  for (const statement of statements) connection.querySync(statement).close();
  reply({ engine: `Ladybug ${ladybug.VERSION}, in memory, ${threads} threads, Node.js ${process.versions.node}` });

  // Each set of parameters gets a statement of its own, with literals. With bound parameters, version 0.22.0 is no
  // faster on any query, and on PathsByAge is several times slower and counts too few paths.
  const prepared = new Map();
  function prepare(query, params) {
    const text = queries[query].replace(/\$(\w+)/g, (_, name) => JSON.stringify(params[name]));
    if (!prepared.has(text)) {
      prepared.set(text, connection.prepareSync(text));
      connection.executeSync(prepared.get(text)).close();
    }
    return prepared.get(text);
  }

  return ({ query, params }) => {
    try {
      const statement = prepare(query, params);
      const began = process.hrtime.bigint();
      const result = connection.executeSync(statement);
      const answer = result.getAllSync();
      const microseconds = Number(process.hrtime.bigint() - began) / 1e3;
      result.close();
      reply({ microseconds, answer });
    } catch (error) {
      reply({ error: error.message });
    }
  };
}

let serve;
require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    if (serve) serve(JSON.parse(line));
    else serve = load(JSON.parse(line));
  });
