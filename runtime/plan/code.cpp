#include "plan/code.hpp"

#include "core/text.hpp"

namespace heddle::plan {

CodePtr Code::seal(Code code) {
  uint64_t hash = hash_of(code.text) ^ hash_of(code.entry);
  const auto mix = [&](uint64_t part) { hash = (hash ^ part) * 0x100000001b3 + (hash >> 29); };
  for (const MapFunction& function : code.map.functions) mix(hash_of(function.body));
  for (const MapCode::Variable& variable : code.map.variables) {
    mix(variable.type.code() * uint64_t{256} + static_cast<uint64_t>(variable.role) * 8 +
        variable.rank);
  }
  for (const MapCode::Call& call : code.map.calls) {
    mix(call.function);
    for (const uint32_t variable : call.variables) mix(variable);
  }
  code.hash = hash;
  return std::make_shared<const Code>(std::move(code));
}

}  // namespace heddle::plan
