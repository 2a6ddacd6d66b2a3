// Writes JSON from parts that are JSON already, as the runtime's reports are.
#pragma once

#include "json.hpp"
#include "text.hpp"

namespace heddle::studio {

using cli::Json;

inline std::string object_text(const std::vector<std::pair<std::string, std::string>>& members) {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const auto& [name, json] : members) parts.push_back(Json::quote(name) + ":" + json);
  return "{" + cli::join(parts, ",") + "}";
}

inline std::string list_text(const std::vector<std::string>& items) {
  return "[" + cli::join(items, ",") + "]";
}

// For paths and compilers' messages: a browser drops a connection that sends it broken UTF-8.
inline std::string quote_any_bytes(std::string text) {
  if (!Json::is_valid(Json::quote(text))) {
    for (char& byte : text) byte = static_cast<unsigned char>(byte) < 0x80 ? byte : '?';
  }
  return Json::quote(text);
}

inline std::string bool_text(bool value) { return value ? "true" : "false"; }

}  // namespace heddle::studio
