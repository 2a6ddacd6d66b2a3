heddle_test(expr_parser expr_parser_test.cpp LINK heddle_math_language)
heddle_add_subfolders()
