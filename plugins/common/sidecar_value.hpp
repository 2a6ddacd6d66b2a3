// A value in a sidecar or in a block's settings, which knows its place for messages.
#pragma once

#include <heddle/sdk/context.hpp>

#include "kernel_spec.hpp"

namespace heddle::kernels {

class SidecarValue {
 public:
  using Keys = std::initializer_list<const char*>;

  SidecarValue(JsonView json, std::string key, Origin origin)
      : json_(json), key_(std::move(key)), origin_(std::move(origin)) {
    if (origin_.file.empty() || json_.line() == 0) return;
    origin_.line = json_.line();
    origin_.column = json_.column();
  }

  explicit operator bool() const { return static_cast<bool>(json_); }
  const JsonView& json() const { return json_; }
  const std::string& key() const { return key_; }
  const Origin& origin() const { return origin_; }

  [[noreturn]] void must_be(const std::string& what) const {
    throw origin_.error(in_quotes(key_) + " must be " + what);
  }

  SidecarValue operator[](const char* key) const { return {json_[key], key, origin_}; }
  SidecarValue first_of(Keys keys) const {
    const auto* found =
        std::find_if(keys.begin(), keys.end(), [&](const char* key) { return bool(json_[key]); });
    return (*this)[found != keys.end() ? *found : *keys.begin()];
  }
  // Of a list or an object.
  std::vector<SidecarValue> items() const {
    std::vector<SidecarValue> list;
    for (size_t i = 0; i < json_.size(); ++i) {
      list.emplace_back(json_.item(i), json_.is_object() ? std::string(json_.key(i)) : key_,
                        origin_);
    }
    return list;
  }

  std::string text() const {
    if (!json_.is_string()) must_be("a string");
    return std::string(json_.text());
  }
  bool boolean() const {
    if (!json_.is_bool()) must_be("true or false");
    return json_.boolean();
  }
  double number() const {
    if (!json_.is_number()) must_be("a number");
    return json_.number();
  }
  size_t whole(size_t most) const {
    const double value = json_.is_number() ? json_.number() : -1;
    if (!(value >= 0 && value <= static_cast<double>(most)) ||
        value != static_cast<double>(static_cast<size_t>(value))) {
      must_be("a whole number from 0 to " + std::to_string(most));
    }
    return static_cast<size_t>(value);
  }

  Size size() const {
    if (json_.is_string() || json_.is_integer()) {
      return Size::parse(std::string(json_.text()), origin_);
    }
    if (!json_.is_number()) must_be("a whole number, or an expression in quotes");
    return Size::parse(std::to_string(whole(size_t{1} << 53)), origin_);
  }
  // One, or a list of them.
  Sizes sizes(size_t most) const {
    if (!json_.is_array()) return {size()};
    if (json_.size() > most) must_be("a list of at most " + std::to_string(most) + " sizes");
    Sizes list;
    for (const SidecarValue& item : items()) list.push_back(item.size());
    return list;
  }

  // As a patch spells it.
  std::string literal() const {
    if (json_.is_bool()) return json_.boolean() ? "true" : "false";
    if (json_.is_number()) return std::string(json_.text());
    if (!json_.is_array()) must_be("a number, true, false or a list");
    std::vector<std::string> parts;
    for (const SidecarValue& item : items()) parts.push_back(item.literal());
    return "[" + joined(parts) + "]";
  }

  // A near miss is an error. Any other key may be a note, or from a later release.
  void check_keys(Keys known, KernelSpec& spec) const {
    for (const SidecarValue& member : items()) {
      const std::string& key = member.key();
      if (std::find(known.begin(), known.end(), key) != known.end()) continue;
      const size_t slack = spec.from_vl ? 0 : key.size() > 6 ? 2 : 1;
      for (const std::string_view candidate : known) {
        const std::string theirs = lower_case(key);
        const std::string ours = lower_case(candidate);
        if (plugins::edit_distance(theirs, ours) > slack) continue;
        throw member.origin().error("there is no field " + in_quotes(key) + ". Did you mean " +
                                    in_quotes(candidate) +
                                    (theirs == ours ? "? Letter case matters" : "?"));
      }
      if (spec.from_vl || key.find_first_of("$_") == 0) continue;
      spec.warnings.push_back(
          member.origin().error("the field " + in_quotes(key) + " is unknown, and ignored"));
    }
  }

 private:
  JsonView json_;
  std::string key_;
  Origin origin_;
};

}  // namespace heddle::kernels
