// The library call: a matrix in compressed sparse rows times a dense, row-major one.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

// None of the sizes is 0. The indices are i32, and valid.
struct CsrProduct {
  enum Operand : size_t { Data, Indices, Indptr, Dense, Result };

  int64_t rows, columns, entries, dense_columns;
};

void emit_csr_product(const Planner& planner, const CsrProduct& product,
                      const std::array<Value, 5>& operands);

void csr_product_reference(const Call& call);

}  // namespace heddle::plugins
