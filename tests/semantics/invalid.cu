// Each case is refused by itself, at its marked line, with a message that holds the mark's words.

namespace undeclared_variable {
__global__ void kernel() {
  int total = 0;
  total += cout; // error: 'cout'
}
}

namespace undeclared_function {
__global__ void kernel() {
  frobnicate(1); // error: 'frobnicate'
}
}

namespace undeclared_type {
__global__ void kernel() {
  Widget w; // error: 'Widget'
}
}

namespace undeclared_member {
struct S { int x; };
__global__ void kernel() {
  S s;
  s.y = 1; // error: 'y'
}
}

namespace undeclared_in_namespace {
namespace n {}
__global__ void kernel() {
  n::missing(); // error: 'missing'
}
}

namespace out_of_scope {
__global__ void kernel() {
  { int inner = 1; }
  inner = 2; // error: 'inner'
}
}

namespace declared_too_late {
__global__ void kernel() {
  later(); // error: 'later'
  }
  __device__ void later() {
}
}

namespace redeclared_local {
__global__ void kernel() {
  int a = 1;
  float a = 2; // error: 'a'
}
}

namespace redefined_function {
__device__ void f() {}
__device__ void f() {} // error: f
__global__ void kernel() {
  f();
}
}

namespace duplicate_member {
struct S {
  int x;
  int x; // error: 'x'
};
__global__ void kernel() {
  S s;
}
}

namespace ambiguous_name {
namespace a { __device__ int v; }
namespace b { __device__ int v; }
using namespace a;
using namespace b;
__global__ void kernel() {
  v = 1; // error: ambiguous
}
}

namespace ambiguous_member {
struct A { int v; };
struct B { int v; };
struct D : A, B {};
__global__ void kernel() {
  D d;
  d.v = 1; // error: ambiguous
}
}

namespace assign_to_const {
__global__ void kernel() {
  const int c = 1;
  c = 2; // error: cannot be modified
}
}

namespace assign_to_rvalue {
__global__ void kernel() {
  int a = 1;
  a + 1 = 2; // error: not an lvalue
}
}

namespace assign_to_array {
__global__ void kernel() {
  int a[2], b[2];
  a = b; // error: cannot be assigned
}
}

namespace modify_in_const_method {
struct S {
  int v;
  __device__ void f() const { v++; } // error: cannot be modified
};
__global__ void kernel() {
  S().f();
}
}

namespace modify_through_const_pointer {
__global__ void kernel() {
  const int *p = nullptr;
  *p = 1; // error: cannot be modified
}
}

namespace address_of_rvalue {
__global__ void kernel() {
  int *p = &1; // error: address of an rvalue
}
}

namespace address_of_bit_field {
struct S { int b : 3; };
__global__ void kernel() {
  S s;
  int *p = &s.b; // error: bit-field
}
}

namespace dereference_integer {
__global__ void kernel() {
  int a = 1;
  *a = 2; // error: invalid operand
}
}

namespace subscript_integer {
__global__ void kernel() {
  int a = 1;
  a[0] = 2; // error: cannot be subscripted
}
}

namespace float_subscript {
__global__ void kernel() {
  int a[2];
  a[1.f] = 2; // error: must be an integer
}
}

namespace float_remainder {
__global__ void kernel() {
  float f = 1;
  f = f % 2; // error: invalid operands
}
}

namespace float_shift {
__global__ void kernel() {
  float f = 1;
  f = f << 2; // error: invalid operands
}
}

namespace add_pointers {
__global__ void kernel() {
  int *p = nullptr;
  p = p + p; // error: invalid operands
}
}

namespace compare_unrelated_pointers {
__global__ void kernel() {
  int *p = nullptr;
  float *q = nullptr;
  bool b = p == q; // error: invalid operands
}
}

namespace add_vectors {
__global__ void kernel() {
  float4 a = {}, b = {};
  a = a + b; // error: no matching operator+
}
}

namespace call_integer {
__global__ void kernel() {
  int a = 1;
  a(); // error: cannot be called
}
}

namespace dot_on_pointer {
struct S { int v; };
__global__ void kernel() {
  S *p = nullptr;
  p.v = 1; // error: '->'
}
}

namespace arrow_on_object {
struct S { int v; };
__global__ void kernel() {
  S s;
  s->v = 1; // error: not a pointer
}
}

namespace incompatible_branches {
__global__ void kernel() {
  int a = 1;
  auto v = a ? &a : 1.f; // error: incompatible
}
}

namespace integer_to_pointer {
__global__ void kernel() {
  int *p = 4; // error: cannot convert
}
}

namespace void_pointer_to_typed {
__global__ void kernel() {
  void *v = nullptr;
  int *p = v; // error: cannot convert
}
}

namespace drop_const {
__global__ void kernel() {
  const int c = 1;
  int *p = &c; // error: cannot convert
}
}

namespace scoped_enum_to_integer {
enum class E { a };
__global__ void kernel() {
  int i = E::a; // error: cannot convert
}
}

namespace integer_to_enum {
enum E { a };
__global__ void kernel() {
  E e = 0; // error: cannot convert
}
}

namespace void_value {
__device__ void f() {}
__global__ void kernel() {
  int i = f(); // error: cannot convert
}
}

namespace base_to_derived {
struct B {};
struct D : B {};
__global__ void kernel() {
  B b;
  D *d = &b; // error: cannot convert
}
}

namespace private_base {
struct B {};
class D : B {};
__global__ void kernel() {
  D d;
  B *b = &d; // error: inaccessible
}
}

namespace ambiguous_base {
struct A {};
struct L : A {};
struct R : A {};
struct D : L, R {};
__global__ void kernel() {
  D d;
  A *a = &d; // error: ambiguous
}
}

namespace bad_static_cast {
__global__ void kernel() {
  float f = 1;
  int *p = static_cast<int *>(&f); // error: static_cast cannot
}
}

namespace reinterpret_drops_const {
__global__ void kernel() {
  const int c = 1;
  float *p = reinterpret_cast<float *>(&c); // error: drops qualifiers
}
}

namespace reinterpret_numbers {
__global__ void kernel() {
  int i = reinterpret_cast<int>(1.f); // error: reinterpret_cast cannot
}
}

namespace cast_class_to_integer {
struct S {};
__global__ void kernel() {
  int i = (int)S(); // error: cannot convert
}
}

namespace reference_to_rvalue {
__global__ void kernel() {
  int &r = 1; // error: cannot bind
}
}

namespace rvalue_reference_to_lvalue {
__global__ void kernel() {
  int i = 1;
  int &&r = i; // error: cannot bind
}
}

namespace reference_to_other_type {
__global__ void kernel() {
  int i = 1;
  long &r = i; // error: cannot bind
}
}

namespace uninitialized_reference {
__global__ void kernel() {
  int &r; // error: initialiser
}
}

namespace uninitialized_const {
__global__ void kernel() {
  const int c; // error: initiali
}
}

namespace too_many_initializers {
__global__ void kernel() {
  int a[2] = {1, 2, 3}; // error: too many initialisers
}
}

namespace too_many_members {
struct S { int a; };
__global__ void kernel() {
  S s = {1, 2}; // error: too many initialisers
}
}

namespace long_string {
__global__ void kernel() {
  char text[2] = "abc"; // error: too long
}
}

namespace array_from_scalar {
__global__ void kernel() {
  int a[2] = 1; // error: braced list
}
}

namespace no_default_constructor {
struct S { __device__ S(int) {} };
__global__ void kernel() {
  S s; // error: no matching constructor
}
}

namespace explicit_constructor {
struct S { __device__ explicit S(int) {} };
__global__ void kernel() {
  S s = 1; // error: cannot convert
}
}

namespace explicit_in_list {
struct S { __device__ explicit S(int, int) {} };
__global__ void kernel() {
  S s = {1, 2}; // error: explicit
}
}

namespace deleted_copy {
struct S {
  S() = default;
  S(const S &) = delete;
};
__global__ void kernel() {
  S a;
  S b = a; // error: deleted
}
}

namespace abstract_object {
struct S { __device__ virtual void f() = 0; };
__global__ void kernel() {
  S s; // error: abstract
}
}

namespace incomplete_object {
struct S;
__global__ void kernel() {
  S s; // error: incomplete
}
}

namespace incomplete_sizeof {
struct S;
__global__ void kernel() {
  int n = sizeof(S); // error: incomplete
}
}

namespace void_variable {
__global__ void kernel() {
  void v; // error: void
}
}

namespace too_few_arguments {
__device__ void f(int, int) {}
__global__ void kernel() {
  f(1); // error: no matching call
}
}

namespace too_many_arguments {
__device__ void f(int) {}
__global__ void kernel() {
  f(1, 2); // error: no matching call
}
}

namespace wrong_argument {
__device__ void f(int *) {}
__global__ void kernel() {
  f(1.5); // error: no matching call
}
}

namespace ambiguous_call {
__device__ void f(long) {}
__device__ void f(double) {}
__global__ void kernel() {
  f(1); // error: ambiguous call
}
}

namespace ambiguous_conversion {
struct S {
  __device__ operator int() { return 0; }
  __device__ operator float() { return 0; }
};
__global__ void kernel() {
  long l = S(); // error: ambiguous
}
}

namespace deleted_function {
__device__ void f(int) = delete;
__global__ void kernel() {
  f(1); // error: deleted
}
}

namespace method_on_const {
struct S { __device__ void f() {} };
__global__ void kernel() {
  const S s{};
  s.f(); // error: no matching call
}
}

namespace method_without_object {
struct S { __device__ void f() {} };
__global__ void kernel() {
  S::f(); // error: needs an object
}
}

namespace field_without_object {
struct S { int v; };
__global__ void kernel() {
  int i = S::v; // error: needs an object
}
}

namespace this_outside_class {
__global__ void kernel() {
  void *p = this; // error: 'this'
}
}

namespace private_field {
class S { int v; };
__global__ void kernel() {
  S s;
  s.v = 1; // error: private
}
}

namespace private_constructor {
class S { __device__ S() {} };
__global__ void kernel() {
  S s; // error: private
}
}

namespace protected_method {
struct S {
protected:
  __device__ void f() {}
};
__global__ void kernel() {
  S().f(); // error: protected
}
}

namespace false_override {
struct B { __device__ virtual void f() {} };
struct D : B {
  __device__ void f(int) override {} // error: override
};
__global__ void kernel() {
  D d;
}
}

namespace final_base {
struct B final {};
struct D : B {}; // error: final
__global__ void kernel() {
  D d;
}
}

namespace unknown_member_initializer {
struct S {
  __device__ S() : w(1) {} // error: 'w'
};
__global__ void kernel() {
  S s;
}
}

namespace unresolved_overload {
__device__ void f(int) {}
__device__ void f(float) {}
__global__ void kernel() {
  auto p = f; // error: 'f'
}
}

namespace return_value_from_void {
__global__ void kernel() {
  return 1; // error: void
}
}

namespace inconsistent_auto {
__device__ auto f(int n) {
  if (n) return 1;
  return 2.; // error: 'double'
}
__global__ void kernel() {
  f(1);
}
}

namespace auto_without_initializer {
__global__ void kernel() {
  auto a; // error: initialiser
}
}

namespace auto_from_itself {
__global__ void kernel() {
  auto a = a; // error: before its type is deduced
}
}

namespace stray_break {
__global__ void kernel() {
  break; // error: break
}
}

namespace stray_continue {
__global__ void kernel() {
  switch (1) { default: continue; } // error: continue
}
}

namespace stray_case {
__global__ void kernel() {
  case 1:; // error: case
}
}

namespace duplicate_case {
__global__ void kernel() {
  switch (threadIdx.x) {
  case 1:
  case 1:; // error: case
  }
}
}

namespace variable_case {
__global__ void kernel() {
  int n = 1;
  switch (n) {
  case n:; // error: constant
  }
}
}

namespace float_switch {
__global__ void kernel() {
  switch (1.f) {} // error: integer
}
}

namespace undefined_label {
__global__ void kernel() {
  goto nowhere; // error: 'nowhere'
}
}

namespace class_condition {
struct S {};
__global__ void kernel() {
  if (S()) {} // error: cannot convert
}
}

namespace range_over_pointer {
__global__ void kernel() {
  int *p = nullptr;
  for (int v : p) {} // error: begin
}
}

namespace wrong_binding_count {
struct S { int a, b; };
__global__ void kernel() {
  auto [a, b, c] = S(); // error: 3
}
}

namespace variable_constexpr {
__global__ void kernel() {
  int n = threadIdx.x;
  constexpr int c = n; // error: constant
}
}

namespace constant_division_by_zero {
__global__ void kernel() {
  constexpr int c = 1 / 0; // error: zero
}
}

namespace negative_array {
__global__ void kernel() {
  int a[-1]; // error: size of an array
}
}

namespace failed_assertion {
__global__ void kernel() {
  static_assert(sizeof(int) == 8, "wide"); // error: wide
}
}

namespace uncaptured_variable {
__global__ void kernel() {
  int a = threadIdx.x;
  auto f = [] { return a; }; // error: not captured
}
}

namespace capture_is_const {
__global__ void kernel() {
  int a = 1;
  auto f = [a] { a++; }; // error: cannot be modified
}
}

namespace capture_of_global {
__device__ int g;
__global__ void kernel() {
  auto f = [g] {}; // error: cannot be captured
}
}

namespace capturing_to_pointer {
__global__ void kernel() {
  int a = 1;
  int (*p)() = [a] { return a; }; // error: cannot convert
}
}

namespace conflicting_deduction {
template <class T> __device__ void f(T, T) {}
__global__ void kernel() {
  f(1, 2.); // error: no matching call
}
}

namespace nothing_to_deduce {
template <class T> __device__ void f() {}
__global__ void kernel() {
  f(); // error: no matching call
}
}

namespace too_many_template_arguments {
template <class T> struct S {};
__global__ void kernel() {
  S<int, int> s; // error: too many
}
}

namespace value_for_type {
template <class T> struct S {};
__global__ void kernel() {
  S<1> s; // error: type
}
}

namespace variable_template_argument {
template <int N> struct S {};
__global__ void kernel() {
  int n = 1;
  S<n> s; // error: constant
}
}

namespace error_in_instantiation {
template <class T> __device__ void f(T t) {
  t.missing(); // error: 'missing'
}
__global__ void kernel() {
  f(1);
}
}

namespace ambiguous_specialization {
template <class A, class B> struct S {};
template <class A> struct S<A, int> {};
template <class B> struct S<int, B> {};
__global__ void kernel() {
  S<int, int> s; // error: ambiguous
}
}

namespace dependent_base_member {
template <class T> struct B { int v; };
template <class T> struct D : B<T> {
  __device__ int f() { return v; } // error: 'v'
};
__global__ void kernel() {
  D<int>().f();
}
}

namespace unexpanded_pack {
template <class... T> __device__ void f(T... v) {
  int a = v; // error: pack
}
__global__ void kernel() {
  f(1);
}
}

namespace host_function {
void on_host() {}
__global__ void kernel() {
  on_host(); // error: host
}
}

namespace kernel_result {
__global__ int f() { return 1; } // error: void
}

namespace kernel_called {
__global__ void f() {}
__global__ void kernel() {
  f(); // error: launched
}
}

namespace initialized_shared {
__global__ void kernel() {
  __shared__ int s = 1; // error: __shared__
}
}

namespace missing_semicolon {
__global__ void kernel() {
  int a = 1
  int b = 2; // error: ';'
}
}

namespace missing_operand {
__global__ void kernel() {
  int a = 1 +; // error: expected
}
}

namespace bad_suffix {
__global__ void kernel() {
  int a = 12q; // error: suffix
}
}

namespace variable_template_as_template_argument {
template <class T> constexpr int size = sizeof(T);
template <template <class> class Box> struct Holder : Box<int> {};
__global__ void kernel() {
  Holder<size> holder; // error: class or alias template
}
}
