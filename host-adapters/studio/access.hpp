// Who may talk to the server. The page can run code, so no other site or user may.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace heddle::studio {

std::string random_hex(size_t digits);

// `origin` is empty if the request has none.
bool is_own_site(std::string_view host, std::string_view origin);

// "app.js" for "/TOKEN/app.js", and nothing if the target does not start with the token.
std::optional<std::string> name_behind_token(std::string_view target, std::string_view token);

}  // namespace heddle::studio
