heddle_test(prelude prelude_test.cpp LINK heddle_core)
target_include_directories(test_prelude PRIVATE ${PROJECT_SOURCE_DIR}/sdk)
