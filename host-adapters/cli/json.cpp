#include "json.hpp"

#include <algorithm>
#include <boost/json/src.hpp>

#include "text.hpp"

namespace heddle::cli {
namespace {

namespace json = boost::json;

json::parse_options deep() {
  json::parse_options options;
  options.max_depth = 1024;
  options.allow_comments = true;  // A patch may have them.
  options.allow_trailing_commas = true;
  return options;
}

// Boost would write 0.035 as 3.5E-2.
std::string spell(const json::value& value) {
  if (value.is_double()) return number_text(value.get_double(), 15);
  if (!value.is_array()) return json::serialize(value);
  std::vector<std::string> items;
  for (const json::value& item : value.get_array()) items.push_back(spell(item));
  return "[" + join(items) + "]";
}

}  // namespace

Json Json::parse(const std::string& text) {
  json::parser parser({}, deep());
  boost::system::error_code error;
  const auto taken = static_cast<ptrdiff_t>(parser.write(text, error));
  if (error) {
    const auto line = 1 + std::count(text.begin(), text.begin() + taken, '\n');
    throw std::runtime_error("line " + std::to_string(line) + " is not JSON: " + error.message());
  }
  Json document;
  document.value_ = std::make_shared<json::value>(parser.release());
  return document;
}

bool Json::is_valid(const std::string& text) {
  boost::system::error_code error;
  json::parse(text, error);
  return !error;
}

std::string Json::quote(const std::string& text) { return json::serialize(json::string(text)); }

Json Json::operator[](const char* key) const {
  Json member;
  if (!value_ || !value_->is_object()) return member;
  const json::value* found = value_->get_object().if_contains(key);
  if (found != nullptr && !found->is_null()) member.value_ = {value_, found};
  return member;
}

std::vector<Json> Json::items() const {
  std::vector<Json> list;
  if (!value_ || !value_->is_array()) return list;
  for (const json::value& item : value_->get_array()) list.emplace_back().value_ = {value_, &item};
  return list;
}

std::vector<std::pair<std::string, Json>> Json::members() const {
  std::vector<std::pair<std::string, Json>> list;
  if (!is_object()) return list;
  for (const auto& member : value_->get_object()) {
    list.emplace_back(member.key(), Json()).second.value_ = {value_, &member.value()};
  }
  return list;
}

bool Json::is_object() const { return value_ && value_->is_object(); }
bool Json::is_array() const { return value_ && value_->is_array(); }
bool Json::is_string() const { return value_ && value_->is_string(); }
bool Json::is_number() const { return value_ && value_->is_number(); }

bool Json::is_true() const { return value_ && value_->is_bool() && value_->get_bool(); }

int64_t Json::integer() const { return value_ && value_->is_int64() ? value_->get_int64() : 0; }

double Json::number() const { return is_number() ? value_->to_number<double>() : 0; }

std::string Json::source() const { return value_ ? json::serialize(*value_) : "null"; }

std::string Json::text() const {
  if (!value_) return {};
  return value_->is_string() ? std::string(value_->get_string()) : spell(*value_);
}

std::vector<std::string> Json::texts() const {
  std::vector<std::string> list;
  for (const Json& item : items()) list.push_back(item.text());
  return list;
}

}  // namespace heddle::cli
