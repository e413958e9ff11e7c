// Turns preprocessed CUDA C++ into C++ that g++ compiles after kernel.h.
#pragma once

#include <string>

std::string translateForHost(std::string source);
