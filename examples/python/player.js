// The other end of bridge.py: a line of JSON in, the number of a move out.
const readline = require("node:readline");

function merit(move, discards) {
  if (move.fromStock) return 300;
  if (!move.ends) return 200 - move.card;
  const top = discards[move.pile];
  const isTidy = top === move.card || top === move.card + 1;
  return (isTidy ? 50 : top ? 0 : 25) + move.card;
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { discards, moves } = JSON.parse(line);
  const merits = moves.map((move) => merit(move, discards));
  console.log(merits.indexOf(Math.max(...merits)));
});
