heddle_add_subfolders()
