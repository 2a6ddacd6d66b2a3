/* Assertions about the struct that STRUCT names, and about constants, for C and C++. */
#pragma once

#include <assert.h>
#include <stddef.h>

#define SIZE(bytes) static_assert(sizeof(STRUCT) == (bytes), "a struct's size changed");
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a field's. */
#define FIELD(name, offset, bytes)                                                           \
  static_assert(offsetof(STRUCT, name) == (offset) && sizeof(((STRUCT*)0)->name) == (bytes), \
                #name " moved");
#define VALUE(name, number) static_assert(HEDDLE_##name == (number), #name " changed");
