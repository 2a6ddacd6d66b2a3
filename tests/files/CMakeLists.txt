heddle_test(files image_test.cpp npy_test.cpp LINK heddle_files)
