#pragma once

#include <memory>
#include <utility>

namespace berth {

/// A value that is nearly always `T()`, and takes only a pointer's room while it is.
template <class T>
class Sparse {
 public:
  Sparse() = default;
  explicit Sparse(T value) : value_(value == kDefault ? nullptr : std::make_unique<T>(std::move(value))) {}
  Sparse(const Sparse& other) : value_(other.value_ ? std::make_unique<T>(*other.value_) : nullptr) {}
  Sparse(Sparse&&) noexcept = default;
  Sparse& operator=(const Sparse& other) { return *this = Sparse(other); }
  Sparse& operator=(Sparse&&) noexcept = default;
  ~Sparse() = default;

  [[nodiscard]] bool is_default() const { return !value_; }
  [[nodiscard]] const T& operator*() const { return value_ ? *value_ : kDefault; }
  [[nodiscard]] const T* operator->() const { return &**this; }

  /// Calls `change(T&)`, and keeps the result.
  template <class Change>
  void edit(Change change) {
    T value = value_ ? std::move(*value_) : T();
    change(value);
    *this = Sparse(std::move(value));
  }

  bool operator==(const Sparse& other) const { return value_ == other.value_ || **this == *other; }

 private:
  static inline const T kDefault{};

  std::unique_ptr<T> value_;
};

}  // namespace berth
