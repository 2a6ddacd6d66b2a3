#include "source/signature.hpp"

#include "source/preprocess.hpp"
#include "target.hpp"

using namespace heddle;

HEDDLE_FUZZ_TARGET(code) {
  try {
    const source::Unit unit = source::preprocess(std::make_shared<source::SourceFile>("", code),
                                                 [](const auto&, const auto&) { return nullptr; });
    source::read_signature(source::find_declarations(unit.tokens), "", "", {});
  } catch (const BlockError& error) {
    if (*error.message().text == '\0') std::abort();
  }
}
