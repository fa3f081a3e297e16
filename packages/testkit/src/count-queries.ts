import pg from "pg";

export type QueryCounts = { transactions: number; statements: number; rows: number };

/**
 * Counts this process's queries during `work`, the queue's included.
 * A lone statement counts as a transaction. The pulse's rows do not count, since they grow with time alone.
 */
export async function countQueries(work: () => Promise<unknown>): Promise<QueryCounts> {
  const counts = { transactions: 0, statements: 0, rows: 0 };
  const inTransaction = new WeakSet<object>();
  const { query } = pg.Client.prototype;
  pg.Client.prototype.query = function (this: pg.Client, ...args) {
    const text: string = args[0].text ?? args[0];
    counts.statements++;
    if (!inTransaction.has(this)) counts.transactions++;
    if (/^begin/i.test(text)) inTransaction.add(this);
    if (/^(commit|rollback)$/i.test(text)) inTransaction.delete(this);
    const countRows = (result) => {
      if (!text.includes('INSERT INTO "Pulse"')) counts.rows += result?.rows?.length ?? 0;
      return result;
    };
    const done = args.at(-1);
    if (typeof done !== "function") return query.apply(this, args).then(countRows);
    return query.call(this, ...args.slice(0, -1), (error, result) => done(error, countRows(result)));
  };
  await work().finally(() => {
    pg.Client.prototype.query = query;
  });
  return counts;
}
