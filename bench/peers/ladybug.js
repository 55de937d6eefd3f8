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
  const prepared = new Map(Object.entries(queries).map(([name, text]) => [name, connection.prepareSync(text)]));
  reply({ engine: `Ladybug ${ladybug.VERSION}, in memory, ${threads} threads, Node.js ${process.versions.node}` });

  return ({ query, params }) => {
    try {
      const began = process.hrtime.bigint();
      const result = connection.executeSync(prepared.get(query), params);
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
