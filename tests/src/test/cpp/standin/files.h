// Whole files as strings.
#pragma once

#include <cstdio>

#include "call.h"

inline std::string drain(FILE* file) {
  std::string text;
  char buffer[1 << 14];
  while (size_t count = fread(buffer, 1, sizeof buffer, file)) text.append(buffer, count);
  return text;
}

// Empty if there is no such file.
inline std::string readFile(const std::string& path) {
  FILE* file = fopen(path.c_str(), "rbe");
  if (!file) return "";
  std::string text = drain(file);
  fclose(file);
  return text;
}

inline void writeFile(const std::string& path, const std::string& text) {
  FILE* file = fopen(path.c_str(), "wbe");
  require(file, UNKNOWN, "cannot write %s", path.c_str());
  fwrite(text.data(), 1, text.size(), file);
  fclose(file);
}
