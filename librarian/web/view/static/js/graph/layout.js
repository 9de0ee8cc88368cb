// Where each memory goes. It depends on the graph alone, so the same graph always looks the same.

const ROUNDS = 300;
const REACH = 2.6; // beyond this, memories do not push one another, so that small clusters pack evenly
const SPRINGS = { near: { length: 1.35, pull: 0.1 }, name: { length: 1.2, pull: 0.2 }, tied: { length: 0.8, pull: 0.45 } };
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** A map from id to `{x, y}`, in units of about one edge. */
export function layOut({ memories, edges, focus }) {
  const points = startingPoints(memories.map(({ id }) => id), edges);
  const all = [...points.values()];
  for (let round = 0; round < ROUNDS; round++) {
    for (const point of all) Object.assign(point, { dx: -0.035 * point.x, dy: -0.035 * point.y });
    all.forEach((a, index) => {
      for (const b of all.slice(index + 1)) push(a, b, (gap) => (gap < REACH ? 0.16 * (1 / gap ** 2 - 1 / REACH ** 2) : 0));
    });
    for (const { source, target, kind } of edges) {
      const { length, pull } = SPRINGS[kind] ?? SPRINGS.tied;
      push(points.get(source), points.get(target), (gap) => pull * (length - gap));
    }
    const most = 0.5 * (1 - round / ROUNDS);
    for (const point of all) {
      const share = point === points.get(focus) ? 0 : Math.min(1, most / (Math.hypot(point.dx, point.dy) || 1));
      point.x += share * point.dx;
      point.y += share * point.dy;
    }
  }
  return points;
}

function push(a, b, force) {
  const [dx, dy] = [a.x - b.x, a.y - b.y];
  const gap = Math.hypot(dx, dy) || 0.01;
  const strength = force(gap) / gap;
  a.dx += strength * dx;
  a.dy += strength * dy;
  b.dx -= strength * dx;
  b.dy -= strength * dy;
}

/** Each memory starts beside one that it is tied to, and the clusters start along a spiral. */
function startingPoints(ids, edges) {
  const ties = new Map(ids.map((id) => [id, []]));
  for (const { source, target } of edges) {
    ties.get(source).push(target);
    ties.get(target).push(source);
  }
  const points = new Map();
  const placed = (from, radius) => {
    const angle = points.size * GOLDEN_ANGLE;
    return { x: from.x + radius * Math.cos(angle), y: from.y + radius * Math.sin(angle) };
  };
  for (const id of ids) {
    if (points.has(id)) continue;
    points.set(id, placed({ x: 0, y: 0 }, 0.8 * Math.sqrt(points.size)));
    const reached = [id];
    for (const from of reached) {
      for (const next of ties.get(from).filter((each) => !points.has(each))) {
        points.set(next, placed(points.get(from), 1));
        reached.push(next);
      }
    }
  }
  return points;
}
