// The author's file of cases. docs/validate.md gives its form.
#pragma once

#include <map>

#include "example.hpp"

namespace heddle::harness {

class Cases {
 public:
  // With no file there are no cases. Throws what is wrong with one.
  explicit Cases(const std::string& file);

  std::vector<std::string> blocks() const;
  // Their `type` and `outputs` are left for the caller.
  std::vector<Example> of(const std::string& block) const;
  // Why the author holds that a check does not apply, or empty.
  std::string excuse(const std::string& block, const std::string& check) const;

 private:
  Json root_;
  std::map<std::string, std::vector<Example>> examples_;
};

}  // namespace heddle::harness
