package dev.lockstep.processor.internal.cuda;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** Hands out the C++ names of one scope. */
final class Names {
  /** The keywords, the lower-case macros of nvcc's headers, and what every kernel declares. */
  private static final Set<String> RESERVED =
      Set.of(
          """
          alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t
          char16_t char32_t class co_await co_return co_yield compl concept const const_cast
          consteval constexpr constinit continue decltype default delete do double dynamic_cast else
          enum explicit export extern false float for friend goto if inline int long mutable
          namespace new noexcept not not_eq nullptr operator or or_eq private protected public
          register reinterpret_cast requires return short signed sizeof static static_assert
          static_cast struct switch template this thread_local throw true try typedef typeid
          typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq
          errno linux math_errhandling stderr stdin stdout unix grid row cell i
          """
              .split("\\s+"));

  private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{Nd}]+");
  private static final Pattern NOT_ASCII = Pattern.compile("[^\\p{ASCII}]");

  /** Types and most macros start with a capital, and CUDA's other macros with its name. */
  private static final Pattern SAFE_START = Pattern.compile("(?!cuda)[a-z]");

  private final Set<String> taken = new HashSet<>(RESERVED);

  /** The words with underscores between them, and a number behind them if need be. */
  String take(String words) {
    String joined = SEPARATORS.matcher(words).replaceAll(" ").strip().replace(' ', '_');
    String ascii = ascii(joined);
    String base = SAFE_START.matcher(ascii).lookingAt() ? ascii : "the_" + ascii;
    String name = base;
    for (int number = 2; !taken.add(name); number++) {
      name = base + number;
    }
    return name;
  }

  /** Spells other letters by their numbers. */
  static String ascii(String name) {
    return NOT_ASCII
        .matcher(name)
        .replaceAll(letter -> "u" + Integer.toHexString(letter.group().codePointAt(0)));
  }
}
