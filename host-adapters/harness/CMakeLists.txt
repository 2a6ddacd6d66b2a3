# The harness is the command `heddle validate`, and shares the other commands' helpers.
target_sources(heddle_cli PRIVATE
  array.cpp cases.cpp checks.cpp driver.cpp example.cpp guess.cpp platform.cpp report.cpp
  subject.cpp supervisor.cpp trial.cpp validate.cpp worker.cpp
  checks/capture.cpp checks/description.cpp checks/library.cpp checks/memory.cpp
  checks/planning.cpp checks/results.cpp)
target_link_libraries(heddle_cli PRIVATE ${CMAKE_DL_LIBS})
