// For the targets that go through the host API.
#pragma once

#include <cstdio>
#include <heddle/heddle.hpp>

#include "target.hpp"

// Made before the fuzzer starts, so that it sees the plugins' coverage too.
inline heddle::host::Engine planner("none");

// A refusal must be a diagnostic that was meant, not an exception that escaped a pass.
inline void plan_or_refuse() {
  if (planner.wait(planner.commit()).succeeded) return void(planner.report_plan());
  const std::string why = heddle_last_error();
  if (why.find("planning failed") == std::string::npos &&
      why.find("Please report") == std::string::npos)
    return;
  std::fputs(why.c_str(), stderr);
  std::abort();
}
