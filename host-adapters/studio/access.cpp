#include "access.hpp"

#include <algorithm>
#include <random>

namespace heddle::studio {
namespace {

// In a time that does not tell how much of a guess was right.
bool is_same_secret(std::string_view guess, std::string_view secret) {
  if (guess.size() != secret.size()) return false;
  unsigned difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference |= unsigned(guess[i] ^ secret[i]);
  return difference == 0;
}

}  // namespace

std::string random_hex(size_t digits) {
  std::random_device entropy;
  std::string text;
  while (text.size() < digits) text += "0123456789abcdef"[entropy() % 16];
  return text;
}

// Any port will do, since a tunnel may end at another than the server's.
bool is_own_site(std::string_view host, std::string_view origin) {
  const std::string_view name = host.substr(0, host.find(':'));
  const std::string_view port = host.substr(std::min(host.size(), name.size() + 1));
  return (name == "127.0.0.1" || name == "localhost") &&
         port.find_first_not_of("0123456789") == std::string_view::npos &&
         (origin.empty() || origin == "http://" + std::string(host));
}

std::optional<std::string> name_behind_token(std::string_view target, std::string_view token) {
  const std::string prefix = "/" + std::string(token) + "/";
  if (!is_same_secret(target.substr(0, prefix.size()), prefix)) return std::nullopt;
  target.remove_prefix(prefix.size());
  return std::string(target.substr(0, target.find('?')));
}

}  // namespace heddle::studio
