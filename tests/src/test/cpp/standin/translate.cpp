#include "translate.h"

#include <algorithm>
#include <vector>

namespace {

constexpr size_t NOWHERE = std::string::npos;

bool inWord(char c) { return isalnum((unsigned char)c) || c == '_'; }

size_t findWord(const std::string& text, const std::string& word, size_t from) {
  for (size_t at = from; (at = text.find(word, at)) != NOWHERE; at++) {
    if ((at == 0 || !inWord(text[at - 1])) && !inWord(text[at + word.size()])) return at;
  }
  return NOWHERE;
}

size_t closing(const std::string& text, size_t open) {
  int depth = 0;
  for (size_t at = open; at < text.size(); at++) {
    depth += (text[at] == '(') - (text[at] == ')');
    if (depth == 0) return at;
  }
  return text.size();
}

std::string inside(const std::string& text, size_t open) {
  return text.substr(open + 1, closing(text, open) - open - 1);
}

std::string wordBefore(const std::string& text, size_t end) {
  while (end > 0 && !inWord(text[end - 1])) end--;
  size_t start = end;
  while (start > 0 && inWord(text[start - 1])) start--;
  return text.substr(start, end - start);
}

// "cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(h) becomes ptx::cvt_f32_f16(x, h).
std::string callFor(const std::string& statement) {
  size_t start = statement.find_first_not_of("\" {\n"), end = statement.find('"', start);
  std::vector<std::string> operands;
  for (size_t at = end; (at = statement.find('(', at)) != NOWHERE; at = closing(statement, at)) {
    operands.push_back(inside(statement, at));
  }
  std::string call = "ptx::" + statement.substr(start, statement.find(' ', start) - start) + "(";
  std::replace(call.begin(), call.end(), '.', '_');
  for (size_t at = start; (at = statement.find('%', at)) < end; at++) {
    size_t index = statement[at + 1] - '0';
    call += (call.back() == '(' ? "" : ", ") + (index < operands.size() ? operands[index] : "?");
  }
  return call + ")";
}

void replaceInlinePtx(std::string& source) {
  for (size_t at = 0; (at = findWord(source, "asm", at)) != NOWHERE; at++) {
    size_t open = source.find('(', at);
    source.replace(at, closing(source, open) + 1 - at, callFor(inside(source, open)));
  }
}

std::string kernelEntries(const std::string& source) {
  std::string entries;
  for (size_t at = 0; (at = findWord(source, "__global__", at)) != NOWHERE; at++) {
    size_t open = source.find('(', at);
    std::string bounds = "1024";
    if (wordBefore(source, open) == "__launch_bounds__") {
      bounds = inside(source, open);
      open = source.find('(', closing(source, open));
    }
    entries += "STANDIN_KERNEL(" + wordBefore(source, open) + ", " + bounds + ")\n";
  }
  return entries;
}

}  // namespace

std::string translateForHost(std::string source) {
  replaceInlinePtx(source);
  return source + "\n" + kernelEntries(source);
}
