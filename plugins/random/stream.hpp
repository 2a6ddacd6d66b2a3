// What every random block shares: its ports, and a `random` generator for each element.
#pragma once

#include "common/generator.hpp"

namespace heddle::plugins {

inline Block& random_generator(Plugin& plugin, std::string id, std::string help) {
  return generator(plugin, std::move(id), std::move(help))
      .input(
          Port("seed",
               "The same seed gives the same numbers. By default it comes from the block's path.")
              .type(types::i64)
              .optional())
      .input(Port("frame",
                  "Which frame's numbers: by default this one's. Give 0 to keep the same numbers.")
                 .type(types::i64)
                 .optional());
}

// FNV-1a, which is the same on every platform, as std::hash is not.
inline int64_t seed_of(std::string_view path) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : path) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return static_cast<int64_t>(hash);
}

// A map whose `body` can draw from the prelude's Random named `random`.
inline Map draw(const Planner& planner, const std::string& body) {
  const Value seed = planner.input("seed");
  const Value frame = planner.input("frame");
  Map step =
      generate(planner, "Random random{u64(seed), u64(frame), pass, u64(here.index())};" + body);
  step.in("seed", seed ? seed : planner.constant(seed_of(planner.path())))
      .in("frame", frame ? frame : planner.builtin(HEDDLE_BUILTIN_FRAME))
      .in("pass", planner.builtin(HEDDLE_BUILTIN_PASS));
  return step;
}

}  // namespace heddle::plugins
