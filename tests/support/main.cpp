#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "support/device.hpp"

namespace {

const char* environment(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace

const char* heddle::test::device() { return environment("HEDDLE_TEST_DEVICE", "cpu"); }

int main(int argc, char** argv) {
  if (std::string_view(heddle::test::device()).starts_with("cuda") && !heddle::test::has_gpu()) {
    const bool required = std::string_view(environment("HEDDLE_REQUIRE_GPU", "0")) != "0";
    std::puts(required ? "HEDDLE_REQUIRE_GPU is set, but there is no GPU" : "skipped: no GPU");
    return required ? EXIT_FAILURE : HEDDLE_TEST_SKIPPED;
  }
  return doctest::Context(argc, argv).run();
}
