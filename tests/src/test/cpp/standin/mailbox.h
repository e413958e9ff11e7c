// Letters between the processes of one NCCL communicator, as files in a folder that they share.
#pragma once

#include <cstdio>
#include <string>

#include "files.h"

class Mailbox {
 public:
  Mailbox() = default;

  // Without a folder, nothing is posted and nothing arrives.
  Mailbox(const std::string& folder, size_t communicator)
      : prefix(folder.empty() ? "" : folder + "/" + std::to_string(communicator) + "-") {}

  void post(const std::string& name, const std::string& letter) const {
    if (prefix.empty()) return;
    writeFile(prefix + name + ".partial", letter);
    rename((prefix + name + ".partial").c_str(), (prefix + name).c_str());
  }

  // Empty until it has come.
  std::string read(const std::string& name) const {
    return prefix.empty() ? "" : readFile(prefix + name);
  }

  void discard(const std::string& name) const { remove((prefix + name).c_str()); }

 private:
  std::string prefix;
};
