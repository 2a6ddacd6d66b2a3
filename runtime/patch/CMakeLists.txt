heddle_layer(patch inputs.cpp literal.cpp patch.cpp USES core)
