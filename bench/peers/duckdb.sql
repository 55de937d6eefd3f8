-- The queries of ../heavy/heavy.gfql. They join a node table only for its properties, and aggregate first where that
-- shrinks a join. The statements without a name load the tables, from the frames that heavy.py offers.

CREATE TYPE country AS ENUM (SELECT DISTINCT country FROM account_rows);
CREATE TABLE account AS SELECT id, email, country::country AS country FROM account_rows;
CREATE TABLE uses AS FROM uses_rows;
CREATE TABLE paid AS SELECT source, target, cents, make_timestamp(micros) AS sent FROM paid_rows;
CREATE TABLE links AS FROM links_rows;
CREATE TABLE called AS SELECT source, target, make_timestamp(micros) AS began FROM called_rows;

-- Each edge both ways, with its ends numbered by rising degree.
CREATE MACRO by_degree(edges) AS TABLE
WITH arcs AS (SELECT source, target FROM query_table(edges) UNION ALL SELECT target, source FROM query_table(edges)),
  ranks AS (SELECT source AS id, (row_number() OVER (ORDER BY count(*)))::INTEGER AS place FROM arcs GROUP BY source)
SELECT s.place AS a, t.place AS b FROM arcs JOIN ranks s ON s.id = source JOIN ranks t ON t.id = target;

-- name: LargestAmounts
SELECT cents FROM paid ORDER BY cents DESC LIMIT 100;

-- name: LatestPayments
SELECT epoch_us(sent) // 1000000, source, target FROM paid ORDER BY sent DESC, source, target LIMIT 1000;

-- name: MedianAmount
SELECT median(cents) FROM paid;

-- name: MedianByCountry
SELECT country, median(cents) FROM paid JOIN account ON id = source GROUP BY country;

-- name: DistinctAmounts
SELECT count(DISTINCT cents) FROM paid;

-- name: MostSenders
SELECT count(DISTINCT source) AS senders, target FROM paid GROUP BY target ORDER BY senders DESC, target LIMIT 10;

-- name: TotalsByMonth
SELECT month(sent), count(*), sum(cents)::BIGINT FROM paid GROUP BY 1;

-- name: TotalsByCountries
SELECT a.country, b.country, count(*), sum(cents)::BIGINT
FROM paid JOIN account a ON a.id = source JOIN account b ON b.id = target GROUP BY 1, 2;

-- name: TotalsByReceiver
SELECT target, count(*), sum(cents)::BIGINT FROM paid GROUP BY target;

-- name: BusiestPairs
SELECT count(*) AS payments, source, target FROM paid GROUP BY source, target ORDER BY payments DESC, source, target LIMIT 10;

-- name: BusiestDevices
SELECT count(*) AS n, serial FROM uses GROUP BY serial ORDER BY n DESC, serial LIMIT 100;

-- name: NoLargeReceipt
SELECT count(*) FROM account ANTI JOIN (SELECT target FROM paid WHERE cents >= 1000000) ON id = target;

-- name: NeverPaidBack
SELECT count(*) FROM paid p ANTI JOIN paid q ON q.source = p.target AND q.target = p.source;

-- name: EmailSearch
SELECT count(*) FROM account WHERE contains(lower(email), 'a.ko');

-- name: EmailPattern
SELECT count(*) FROM account WHERE regexp_full_match(email, '[A-M][a-z]+[.][A-Za-z]+[0-9]*7@.*[.]org');

-- name: Domains
SELECT split_part(email, '@', 2), count(*) FROM account GROUP BY 1;

-- name: SortedEmails
SELECT email, id FROM account ORDER BY email;

-- name: SortedAmounts
SELECT cents FROM paid ORDER BY cents;

-- name: LargePayments
SELECT source, target, cents FROM paid WHERE cents >= 1000000;

-- name: ThreeHopPaths
-- The walks, less those that go there, back, and there again by the same payment. No account pays itself.
WITH ins AS (SELECT target AS id, count(*) AS n FROM paid GROUP BY 1), outs AS (SELECT source AS id, count(*) AS n FROM paid GROUP BY 1)
SELECT (SELECT sum(ins.n * outs.n)::BIGINT FROM paid JOIN ins ON ins.id = source JOIN outs ON outs.id = target)
  - (SELECT 2 * count(*) FROM paid p JOIN paid q ON q.source = p.target AND q.target = p.source
     WHERE p.source < p.target AND q.source > q.target);

-- name: CommonNeighbours
WITH arcs AS (SELECT source, target FROM called UNION ALL SELECT target, source FROM called)
SELECT count(*) AS shared, p.target, q.target FROM arcs p JOIN arcs q ON p.source = q.source AND p.target < q.target
GROUP BY 2, 3 ORDER BY 1 DESC, 2, 3 LIMIT 10;

-- name: RisingTriangles
SELECT count(*) FROM called p JOIN called q ON q.source = p.target AND p.began < q.began
JOIN called r ON r.source = q.target AND r.target = p.source AND q.began < r.began;

-- name: RisingSquares
-- Two halves that meet, which spares listing the paths of three calls.
WITH halves AS MATERIALIZED (
  SELECT p.source, q.target, p.began AS early, q.began AS late FROM called p JOIN called q ON q.source = p.target AND p.began < q.began)
SELECT count(*) FROM halves x JOIN halves y ON y.source = x.target AND y.target = x.source AND x.late < y.early;

-- name: Cliques
WITH up AS MATERIALIZED (FROM by_degree('called') WHERE a < b),
  triangles AS MATERIALIZED (
    SELECT p.a, p.b, q.b AS c FROM up p JOIN up q ON q.a = p.a AND p.b < q.b SEMI JOIN up r ON r.a = p.b AND r.b = q.b)
SELECT count(*) FROM triangles s JOIN triangles t ON t.a = s.a AND t.b = s.b AND s.c < t.c SEMI JOIN up r ON r.a = s.c AND r.b = t.c;

-- name: Squares
-- A square is two paths from its corner of the highest degree to the opposite one.
WITH arcs AS MATERIALIZED (FROM by_degree('called'))
SELECT coalesce(sum(n * (n - 1) // 2), 0)::BIGINT
FROM (SELECT count(*) AS n FROM arcs p JOIN arcs q ON q.a = p.b AND q.b < p.a WHERE p.b < p.a GROUP BY p.a, q.b);

-- name: Triangles
WITH up AS MATERIALIZED (FROM by_degree('links') WHERE a < b)
SELECT count(*) FROM up p JOIN up q ON q.a = p.a AND p.b < q.b SEMI JOIN up r ON r.a = p.b AND r.b = q.b;
