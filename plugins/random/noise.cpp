// Smooth random fields, after Perlin: a random slope at each lattice point, blended in between.
#include "common/checks.hpp"
#include "random/families.hpp"
#include "random/stream.hpp"

namespace heddle::plugins {
namespace {

// P is the type of a point. The derivative is exact, and so a curl made of it has no divergence.
constexpr const char* field_source = R"(
constexpr int N = Traits<P>::lanes;

struct Field {
  f32 value;
  P slope;
};

HD_FN u32 scramble(u32 h) {
  h = (h ^ h >> 16) * 0x7feb352dU;
  h = (h ^ h >> 15) * 0x846ca68bU;
  return h ^ h >> 16;
}

HD_FN Field one_octave(P point, u32 key) {
  const P cell = floor(point), t = point - cell;
  const P fade = t * t * t * (t * (t * 6.0F - 15.0F) + 10.0F);
  const P fade_slope = 30.0F * t * t * (t - 1.0F) * (t - 1.0F);
  Field field = {0, P(0)};
  for (int corner = 0; corner < 1 << N; ++corner) {
    u32 h = key;
    for (int k = 0; k < N; ++k) h = scramble(h + u32(cast<i32>(lane(cell, k))) + (corner >> k & 1));
    P slope, weight_slope = P(1);
    f32 height = 0, weight = 1;
    for (int k = 0; k < N; ++k) {
      const bool far = corner >> k & 1;
      lane(slope, k) = f32(h >> 8 * k & 255) / 127.5F - 1;
      height += lane(slope, k) * (lane(t, k) - far);
      const f32 share = far ? lane(fade, k) : 1 - lane(fade, k);
      weight *= share;
      for (int j = 0; j < N; ++j)
        lane(weight_slope, j) *= j != k ? share : far ? lane(fade_slope, k) : -lane(fade_slope, k);
    }
    field.value += weight * height;
    field.slope += weight * slope + weight_slope * height;
  }
  return field;
}

HD_FN Field field_at(P point, i64 seed, u32 part, i32 octaves, f32 gain) {
  u32 key = scramble(scramble(scramble(u32(seed)) + u32(seed >> 32)) + part);
  Field total = {0, P(0)};
  f32 size = 1, frequency = 1;
  for (i32 octave = 0; octave < min(octaves, 24); ++octave, size *= gain, frequency *= 2) {
    const Field one = one_octave(point * frequency, key = scramble(key + 1));
    total.value += size * one.value;
    total.slope += size * frequency * one.slope;
  }
  return total;
})";

Type point_type(const Planner& planner) {
  const Type type = numbers_input(planner, "x").type();
  if (type.is_complex()) throw BlockError("x", "needs real coordinates: use math.vector");
  return types::f32.with_lanes(type.lanes());
}

// `body` calls field(point, part), for points of `lanes` coordinates.
Map noise_map(const Planner& planner, uint32_t lanes, const std::string& body) {
  const Value seed = planner.input("seed");
  Map step = planner.map(
      "const auto field = [&](P p, u32 part) { return field_at(p, seed, part, octaves, gain); };" +
      body);
  step.source("using P = " + types::f32.with_lanes(lanes).name() + ";" + field_source)
      .in("x", planner.input("x"), point_type(planner))
      .in("seed", seed ? seed : planner.constant(seed_of(planner.path())))
      .in("octaves", planner.input("octaves"))
      .in("gain", planner.input("gain"));
  return step;
}

void plan_gradient_noise(Planner& planner) {
  const Type point = point_type(planner);
  const auto results = noise_map(planner, point.lanes(),
                                 "const Field f = field(x, 0); out = f.value; gradient = f.slope;")
                           .out("out", types::f32)
                           .out("gradient", point)
                           .emit_all();
  planner.output(results[0]);
  planner.output("gradient", results[1]);
}

void plan_curl_noise(Planner& planner) {
  const Type point = point_type(planner);
  if (point.lanes() != 2 && point.lanes() != 3)
    throw BlockError("x", "needs points of 2 or 3 lanes, not " + planner.input("x").type().name());
  const char* const body =
      point.lanes() == 2
          ? "const P s = field(P(x.x, x.y, time), 0).slope; out = f32x2(s.y, -s.x);"
          : "const P p(x.x, x.y, x.z, time);"
            "const P a = field(p, 0).slope, b = field(p, 1).slope, c = field(p, 2).slope;"
            "out = f32x3(c.y - b.z, a.z - c.x, b.x - a.y);";
  planner.output(noise_map(planner, point.lanes() + 1, body)
                     .in("time", planner.input("time"))
                     .out("out", point)
                     .emit());
}

Block& with_octaves(Block& block) {
  return block
      .input(Port("seed",
                  "The same seed gives the same field. By default it comes from the block's path.")
                 .type(types::i64)
                 .optional())
      .input(Port("octaves", "How many layers are added, each twice as fine as the last.")
                 .type(types::i32)
                 .fallback("1")
                 .range(1, 24))
      .input(Port("gain", "How much weaker each layer is than the last.")
                 .type(types::f32)
                 .fallback("0.5"));
}

}  // namespace

void add_noise(Plugin& plugin) {
  with_octaves(plugin
                   .block("random.gradient_noise",
                          "Perlin's smooth noise, the same in every frame. One layer is 0 at whole "
                          "coordinates, and nearly always within 0.7 of it.")
                   .input("x", "Points of 1 to 4 lanes. Features are about one unit wide."))
      .output(Port("out", "The value at each point.").type(types::f32))
      .output("gradient", "Its derivative along each lane.")
      .plan(plan_gradient_noise);
  with_octaves(
      plugin
          .block("random.curl_noise",
                 "A swirling velocity with no sources or sinks: the curl of gradient noise.")
          .input("x", "Points of 2 or 3 lanes. Swirls are about one unit wide.")
          .input(Port("time", "Changes the field smoothly.").type(types::f32).fallback("0")))
      .plan(plan_curl_noise);
}

}  // namespace heddle::plugins
