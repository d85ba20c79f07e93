// invoices.py in Node.js, with the package `pg`.
import pg from "pg";

// The period is the slot, which ends the Job's name in Unix minutes, and not the clock.
const minutes = Number(process.env.JOB_NAME.split("-").at(-1));
const day = new Date(minutes * 60_000).toISOString().slice(0, 10);

// As PID 1, Node.js ignores SIGTERM until it has a handler.
process.on("SIGTERM", () => process.exit(143));

if (!URL.canParse(process.env.DATABASE_URL)) {
  console.error("DATABASE_URL is not a URL");
  process.exit(78);
}

// query_timeout is the client's own. statement_timeout is the server's, and no help when that hangs.
const timeout = Number(process.env.TIMEOUT_SECONDS) * 1000;
const db = new pg.Client({
  connectionString: process.env.DATABASE_URL,
  connectionTimeoutMillis: timeout,
  query_timeout: timeout,
});

try {
  await db.connect();
  const { rows } = await db.query("SELECT name, cents FROM customers ORDER BY name");
  for (const { name, cents } of rows) {
    const { rowCount } = await db.query(
      `INSERT INTO invoices (customer, day, cents) VALUES ($1, $2, $3)
       ON CONFLICT (customer, day) DO NOTHING`,
      [name, day, cents],
    );
    console.log(`${rowCount ? "billed" : "had already billed"} ${name} for ${day}`);
  }
  await db.end();
} catch (error) {
  console.error(error.message);
  // SQLSTATE class 42, such as a missing table, is permanent. Exit at once: a hung socket keeps Node.js alive.
  process.exit(error.code?.startsWith("42") ? 78 : 75);
}
