// Ladybug's plans depend on how a query is spelled. These mean the same as in social.gfql, and run faster there.

// name: MostFollowed
MATCH (p:Person)<-[:FOLLOWS]-(:Person)
RETURN p.id AS id, p.name AS name, count(*) AS followers ORDER BY followers DESC, id LIMIT 3;

// name: HomeOfMostFollowed
MATCH (p:Person)<-[:FOLLOWS]-(:Person)
WITH p.id AS id, count(*) AS followers ORDER BY followers DESC, id LIMIT 1
MATCH (p:Person {id: id})-[:LIVES_IN]->(c:City)-[:IN_STATE]->(s:State)-[:IN_COUNTRY]->(n:Country)
RETURN p.name AS name, followers, c.name AS city, s.name AS state, n.name AS country;

// name: AgesByCountry
MATCH (n:Country)<-[:IN_COUNTRY]-(:State)<-[:IN_STATE]-(:City)<-[:LIVES_IN]-(p:Person)
WHERE p.age >= $youngest AND p.age <= $oldest
RETURN n.name AS country, count(*) AS people ORDER BY people DESC, country;
