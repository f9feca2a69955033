// The polynomials P of the math library, as tools/fit-polynomials derives them.
#pragma once
#include <heddle/math/arithmetic.h>

namespace __heddle_math {

// exp(x) = 1 + x + x^2 P(x); on [-0.41, 0.41]
__HEDDLE_MATH float exp_polynomial(float x) {
  float p = 0x1.a256e4p-13f;
  p = fma(p, x, 0x1.6dbab6p-10f), p = fma(p, x, 0x1.110ff8p-7f), p = fma(p, x, 0x1.555490p-5f),
  p = fma(p, x, 0x1.555556p-3f);
  return fma(p, x, 0x1.000000p-1f);
}
__HEDDLE_MATH double exp_polynomial(double x) {
  double p = 0x1.1fc16e0e83229p-29;
  p = fma(p, x, 0x1.afc3823a3e8e0p-26), p = fma(p, x, 0x1.27e4a7786c488p-22),
  p = fma(p, x, 0x1.71ddb877f9d14p-19), p = fma(p, x, 0x1.a01a01bf0f245p-16),
  p = fma(p, x, 0x1.a01a01cbbd386p-13), p = fma(p, x, 0x1.6c16c16c11941p-10),
  p = fma(p, x, 0x1.111111110aa7bp-7), p = fma(p, x, 0x1.555555555555fp-5),
  p = fma(p, x, 0x1.5555555555569p-3);
  return fma(p, x, 0x1.0000000000000p-1);
}

// log(1 + x) = x + x^2 (x P(x) - 1/2); on [-0.293, 0.415]
__HEDDLE_MATH float log_polynomial(float x) {
  float p = -0x1.387de2p-4f;
  p = fma(p, x, 0x1.059826p-3f), p = fma(p, x, -0x1.0dab86p-3f), p = fma(p, x, 0x1.22d2a4p-3f),
  p = fma(p, x, -0x1.546d4cp-3f), p = fma(p, x, 0x1.99a046p-3f), p = fma(p, x, -0x1.00023cp-2f);
  return fma(p, x, 0x1.555554p-2f);
}

// 2 atanh(x) = 2 x + x s P(s), s = x^2; on [0, 0.0295]
__HEDDLE_MATH double atanh_polynomial(double x) {
  double p = 0x1.2f1e74e0ad50dp-3;
  p = fma(p, x, 0x1.399f3e11b0ad9p-3), p = fma(p, x, 0x1.746657c6519bcp-3),
  p = fma(p, x, 0x1.c71c518da1c89p-3), p = fma(p, x, 0x1.249249428fe16p-2),
  p = fma(p, x, 0x1.999999997f197p-2);
  return fma(p, x, 0x1.5555555555595p-1);
}

// 2 atanh(x) = 2 x + x s (2/3 + s P(s)), s = x^2; on [0, 0.0295]
__HEDDLE_MATH float fine_atanh_polynomial(float x) {
  float p = 0x1.dfdcf2p-3f;
  p = fma(p, x, 0x1.24511cp-2f);
  return fma(p, x, 0x1.999a04p-2f);
}
__HEDDLE_MATH double fine_atanh_polynomial(double x) {
  double p = 0x1.0e6afe2195062p-3;
  p = fma(p, x, 0x1.0f7b68f403a3fp-3), p = fma(p, x, 0x1.3b1f1fbe98683p-3),
  p = fma(p, x, 0x1.745ce8b428b20p-3), p = fma(p, x, 0x1.c71c72311bc44p-3),
  p = fma(p, x, 0x1.2492492454ee3p-2);
  return fma(p, x, 0x1.9999999999b4cp-2);
}

// sin(x) = x + x s P(s), s = x^2; on [0, 0.6241]
__HEDDLE_MATH float sin_polynomial(float x) {
  float p = -0x1.99262ap-13f;
  p = fma(p, x, 0x1.1106dap-7f);
  return fma(p, x, -0x1.555544p-3f);
}
__HEDDLE_MATH double sin_polynomial(double x) {
  double p = 0x1.5d889661af313p-33;
  p = fma(p, x, -0x1.ae5e435cfa07fp-26), p = fma(p, x, 0x1.71de354cb2a2fp-19),
  p = fma(p, x, -0x1.a01a019be1fabp-13), p = fma(p, x, 0x1.111111110f710p-7);
  return fma(p, x, -0x1.5555555555548p-3);
}

// cos(x) = 1 + s (s P(s) - 1/2), s = x^2; on [0, 0.6241]
__HEDDLE_MATH float cos_polynomial(float x) {
  float p = 0x1.99e5c8p-16f;
  p = fma(p, x, -0x1.6c0c24p-10f);
  return fma(p, x, 0x1.55554ap-5f);
}
__HEDDLE_MATH double cos_polynomial(double x) {
  double p = -0x1.8f9c0fe672385p-37;
  p = fma(p, x, 0x1.1ee9c76e712f8p-29), p = fma(p, x, -0x1.27e4f7d2e990dp-22),
  p = fma(p, x, 0x1.a01a019c62da7p-16), p = fma(p, x, -0x1.6c16c16c14e2cp-10);
  return fma(p, x, 0x1.555555555554ap-5);
}

// tan(x) = x + x s P(s), s = x^2; on [0, 0.6241]
__HEDDLE_MATH float tan_polynomial(float x) {
  float p = 0x1.240642p-8f;
  p = fma(p, x, -0x1.2a623ap-14f), p = fma(p, x, 0x1.67342ap-7f), p = fma(p, x, 0x1.5be44ap-6f),
  p = fma(p, x, 0x1.baef94p-5f), p = fma(p, x, 0x1.110d1ep-3f);
  return fma(p, x, 0x1.555562p-2f);
}
__HEDDLE_MATH double tan_polynomial(double x) {
  double p = 0x1.6921e2bd82e88p-16;
  p = fma(p, x, -0x1.8fc32611d6c3bp-15), p = fma(p, x, 0x1.8d014d279effdp-14),
  p = fma(p, x, -0x1.0d5a5c0319085p-15), p = fma(p, x, 0x1.26efac6ef98f7p-13),
  p = fma(p, x, 0x1.ce1ed26800965p-13), p = fma(p, x, 0x1.3859d272ccf1bp-11),
  p = fma(p, x, 0x1.7d4fd49b0cc4bp-10), p = fma(p, x, 0x1.d6da2bcb6fd23p-9),
  p = fma(p, x, 0x1.226e0b4fcb5f2p-7), p = fma(p, x, 0x1.664f49ea4216dp-6),
  p = fma(p, x, 0x1.ba1ba1b2ff41dp-5), p = fma(p, x, 0x1.111111111a2c8p-3);
  return fma(p, x, 0x1.55555555554d2p-2);
}

// sin(pi x) = pi x + x s P(s), s = x^2; on [0, 0.0625]
__HEDDLE_MATH float sinpi_polynomial(float x) {
  float p = -0x1.2dbeaep-1f;
  p = fma(p, x, 0x1.465fc8p+1f);
  return fma(p, x, -0x1.4abbbep+2f);
}
__HEDDLE_MATH double sinpi_polynomial(double x) {
  double p = 0x1.e4000637e0202p-12;
  p = fma(p, x, -0x1.e3009a85a17f7p-8), p = fma(p, x, 0x1.5078300d6c78dp-4),
  p = fma(p, x, -0x1.32d2cce323da1p-1), p = fma(p, x, 0x1.466bc67758c90p+1);
  return fma(p, x, -0x1.4abbce625be46p+2);
}

// cos(pi x) = 1 + s P(s), s = x^2; on [0, 0.0625]
__HEDDLE_MATH float cospi_polynomial(float x) {
  float p = 0x1.d61e28p-3f;
  p = fma(p, x, -0x1.55b684p+0f), p = fma(p, x, 0x1.03c1b6p+2f);
  return fma(p, x, -0x1.3bd3ccp+2f);
}
__HEDDLE_MATH double cospi_polynomial(double x) {
  double p = -0x1.b14b5b3de0d19p-14;
  p = fma(p, x, 0x1.f9c840cb57470p-10), p = fma(p, x, -0x1.a6d1e6b52f412p-6),
  p = fma(p, x, 0x1.e1f5067b057f8p-3), p = fma(p, x, -0x1.55d3c7e3c2d7bp+0),
  p = fma(p, x, 0x1.03c1f081b5a65p+2);
  return fma(p, x, -0x1.3bd3cc9be45dep+2);
}

// asin(x) = x + x s P(s), s = x^2; on [0, 0.36]
__HEDDLE_MATH float asin_polynomial(float x) {
  float p = 0x1.c94f40p-5f;
  p = fma(p, x, -0x1.e1a316p-11f), p = fma(p, x, 0x1.2bf03ap-5f), p = fma(p, x, 0x1.671590p-5f),
  p = fma(p, x, 0x1.3364eep-4f);
  return fma(p, x, 0x1.5554dap-3f);
}
__HEDDLE_MATH double asin_polynomial(double x) {
  double p = 0x1.958f4285a27f0p-4;
  p = fma(p, x, -0x1.6c8c5c81e1264p-3), p = fma(p, x, 0x1.71490e5b1ee19p-3),
  p = fma(p, x, -0x1.8b76e88d910dbp-4), p = fma(p, x, 0x1.8d40dfee5c15cp-5),
  p = fma(p, x, -0x1.ab74c2eb89869p-9), p = fma(p, x, 0x1.8ddc59ed34ef1p-7),
  p = fma(p, x, 0x1.6ef76a013596ap-7), p = fma(p, x, 0x1.cad603fb0ac51p-7),
  p = fma(p, x, 0x1.1c42cc75e0050p-6), p = fma(p, x, 0x1.6e8c41c01538dp-6),
  p = fma(p, x, 0x1.f1c71718d51b2p-6), p = fma(p, x, 0x1.6db6db7b6b7bbp-5),
  p = fma(p, x, 0x1.3333333321617p-4);
  return fma(p, x, 0x1.55555555555d8p-3);
}

// atan(x) = x + x s P(s), s = x^2; on [0, 1]
__HEDDLE_MATH float atan_polynomial(float x) {
  float p = -0x1.d01aa8p-10f;
  p = fma(p, x, 0x1.6229f6p-7f), p = fma(p, x, -0x1.fb7a72p-6f), p = fma(p, x, 0x1.d90e88p-5f),
  p = fma(p, x, -0x1.57adeep-4f), p = fma(p, x, 0x1.c069b0p-4f), p = fma(p, x, -0x1.241cd0p-3f),
  p = fma(p, x, 0x1.99917ep-3f);
  return fma(p, x, -0x1.55553cp-2f);
}
__HEDDLE_MATH double atan_polynomial(double x) {
  double p = 0x1.b7c55a6d9bcd4p-17;
  p = fma(p, x, -0x1.3c99bdf631f79p-13), p = fma(p, x, 0x1.b0f185fa67115p-11),
  p = fma(p, x, -0x1.780ee16770454p-9), p = fma(p, x, 0x1.d59962d2ad472p-8),
  p = fma(p, x, -0x1.c60bc9d0a1defp-7), p = fma(p, x, 0x1.676c587f5ad2fp-6),
  p = fma(p, x, -0x1.e94e0fe7be15fp-6), p = fma(p, x, 0x1.2bf74338df2d6p-5),
  p = fma(p, x, -0x1.5988753a420fdp-5), p = fma(p, x, 0x1.82d01d9146ac1p-5),
  p = fma(p, x, -0x1.ae5b36241ef7bp-5), p = fma(p, x, 0x1.e1bae6ec3e99ep-5),
  p = fma(p, x, -0x1.110e4080760efp-4), p = fma(p, x, 0x1.3b13647ab07fcp-4),
  p = fma(p, x, -0x1.745d117d84af6p-4), p = fma(p, x, 0x1.c71c717cddaf8p-4),
  p = fma(p, x, -0x1.2492492371733p-3), p = fma(p, x, 0x1.9999999995164p-3);
  return fma(p, x, -0x1.5555555555522p-2);
}

// sinh(x) = x + x s P(s), s = x^2; on [0, 1]
__HEDDLE_MATH float sinh_polynomial(float x) {
  float p = 0x1.76ac86p-19f;
  p = fma(p, x, 0x1.a01ad0p-13f), p = fma(p, x, 0x1.1110ecp-7f);
  return fma(p, x, 0x1.555556p-3f);
}
__HEDDLE_MATH double sinh_polynomial(double x) {
  double p = 0x1.b52e61175a1d4p-41;
  p = fma(p, x, 0x1.6118e07ffded2p-33), p = fma(p, x, 0x1.ae646b4b21f1bp-26),
  p = fma(p, x, 0x1.71de3a4058655p-19), p = fma(p, x, 0x1.a01a01a0318c3p-13),
  p = fma(p, x, 0x1.1111111111040p-7);
  return fma(p, x, 0x1.5555555555556p-3);
}

// tanh(x) = x + x s P(s), s = x^2; on [0, 0.3906]
__HEDDLE_MATH float tanh_polynomial(float x) {
  float p = -0x1.75a990p-8f;
  p = fma(p, x, 0x1.521744p-6f), p = fma(p, x, -0x1.b8395ep-5f), p = fma(p, x, 0x1.110708p-3f);
  return fma(p, x, -0x1.555532p-2f);
}
__HEDDLE_MATH double tanh_polynomial(double x) {
  double p = -0x1.0dbaffa2f9556p-16;
  p = fma(p, x, 0x1.439b05c8ff1cfp-14), p = fma(p, x, -0x1.df59a4aefad8ep-13),
  p = fma(p, x, 0x1.33668dc23d51ep-11), p = fma(p, x, -0x1.7d68b3cd6277ap-10),
  p = fma(p, x, 0x1.d6cf295a5d355p-9), p = fma(p, x, -0x1.226e16323b310p-7),
  p = fma(p, x, 0x1.664f477ad90d2p-6), p = fma(p, x, -0x1.ba1ba1b503f4ap-5),
  p = fma(p, x, 0x1.111111110ac3fp-3);
  return fma(p, x, -0x1.55555555554fep-2);
}

// erf(x) = x + x P(x^2); on [0, 1]
__HEDDLE_MATH float erf_polynomial(float x) {
  float p = 0x1.4c2f4cp-14f;
  p = fma(p, x, -0x1.a5099ep-11f), p = fma(p, x, 0x1.542deep-8f), p = fma(p, x, -0x1.b7fe8ep-6f),
  p = fma(p, x, 0x1.ce2d50p-4f), p = fma(p, x, -0x1.812740p-2f);
  return fma(p, x, 0x1.06eba8p-3f);
}
__HEDDLE_MATH double erf_polynomial(double x) {
  double p = -0x1.abe1004c263f1p-31;
  p = fma(p, x, 0x1.d7298f0290a90p-27), p = fma(p, x, -0x1.5c08c58c8ded0p-23),
  p = fma(p, x, 0x1.b97ffcd589cc3p-20), p = fma(p, x, -0x1.f4ca4de40ff53p-17),
  p = fma(p, x, 0x1.f9a2ba5a675fap-14), p = fma(p, x, -0x1.c02db035571f1p-11),
  p = fma(p, x, 0x1.565bccf8bd912p-8), p = fma(p, x, -0x1.b82ce311f49a9p-6),
  p = fma(p, x, 0x1.ce2f21a040a5ep-4), p = fma(p, x, -0x1.812746b0379b4p-2);
  return fma(p, x, 0x1.06eba8214db68p-3);
}

// log2(erfc(x)) = P(x - 1); on [0, 3]
__HEDDLE_MATH float log2_erfc_polynomial(float x) {
  float p = -0x1.b8021ep-10f;
  p = fma(p, x, 0x1.ac6fc4p-7f), p = fma(p, x, -0x1.e5489cp-5f), p = fma(p, x, -0x1.376c86p+0f),
  p = fma(p, x, -0x1.e752d4p+1f);
  return fma(p, x, -0x1.558eaep+1f);
}

// (1 + 2 x) erfcx(x) = 1 + P(t), t = (x - 4) / (x + 4); on [-1, 1]
__HEDDLE_MATH float erfcx_polynomial(float x) {
  float p = 0x1.e5dd6ep-14f;
  p = fma(p, x, -0x1.042f0ep-12f), p = fma(p, x, -0x1.769268p-11f), p = fma(p, x, 0x1.4d033cp-8f),
  p = fma(p, x, -0x1.09cf58p-6f), p = fma(p, x, 0x1.304340p-5f), p = fma(p, x, -0x1.0fa8bep-4f),
  p = fma(p, x, 0x1.7ff538p-4f), p = fma(p, x, -0x1.9ddbe2p-4f), p = fma(p, x, 0x1.16ec20p-4f),
  p = fma(p, x, 0x1.f7f5a0p-7f), p = fma(p, x, -0x1.1df1aap-3f);
  return fma(p, x, 0x1.dd2c8cp-3f);
}
__HEDDLE_MATH double erfcx_polynomial(double x) {
  double p = 0x1.001a5108cf61fp-30;
  p = fma(p, x, 0x1.aff246d11c00bp-30), p = fma(p, x, -0x1.a8579f5d7764cp-27),
  p = fma(p, x, -0x1.1906bd23c3a14p-26), p = fma(p, x, 0x1.c8c1706da9c6bp-24),
  p = fma(p, x, 0x1.3173c61896b99p-24), p = fma(p, x, -0x1.b8d3f744bcc24p-21),
  p = fma(p, x, 0x1.400af17a3c87ep-22), p = fma(p, x, 0x1.7ef6eaa3f0f09p-18),
  p = fma(p, x, -0x1.78a7457488cbcp-17), p = fma(p, x, -0x1.99538ddc9a65dp-16),
  p = fma(p, x, 0x1.3be12c65f3db2p-13), p = fma(p, x, -0x1.a1df5d4974bddp-13),
  p = fma(p, x, -0x1.8d4aaaa7fe0adp-11), p = fma(p, x, 0x1.49c672df1ac90p-8),
  p = fma(p, x, -0x1.0962386d643bep-6), p = fma(p, x, 0x1.3079edf524bf0p-5),
  p = fma(p, x, -0x1.0fb06dfee77dep-4), p = fma(p, x, 0x1.7fee004e1e5e5p-4),
  p = fma(p, x, -0x1.9ddb23c3e0717p-4), p = fma(p, x, 0x1.16ecefcfa4d75p-4),
  p = fma(p, x, 0x1.f7f5df66fbf92p-7), p = fma(p, x, -0x1.1df1ad154a287p-3);
  return fma(p, x, 0x1.dd2c8b74febf8p-3);
}

// erfinv(y) = y + y P(log2(8 (1 - y^2))); on [-5, 3]
__HEDDLE_MATH float erfinv_polynomial(float x) {
  float p = 0x1.1dfc64p-36f;
  p = fma(p, x, 0x1.d06a28p-32f), p = fma(p, x, 0x1.7a2d16p-29f), p = fma(p, x, -0x1.da5916p-26f),
  p = fma(p, x, -0x1.153666p-21f), p = fma(p, x, -0x1.c59bacp-21f), p = fma(p, x, 0x1.a70048p-15f),
  p = fma(p, x, 0x1.1b6386p-11f), p = fma(p, x, -0x1.29a3a4p-10f), p = fma(p, x, -0x1.6212c6p-3f);
  return fma(p, x, 0x1.9692aep-2f);
}

// erfinv(y) = 0x1.aa44ap-1 sqrt(d) + P(log2(d / 64)), d = -log2(1 - y^2); on [-3, 4.1]
__HEDDLE_MATH float erfinv_tail_polynomial(float x) {
  float p = 0x1.696744p-36f;
  p = fma(p, x, -0x1.68dc34p-33f), p = fma(p, x, -0x1.6195dcp-32f), p = fma(p, x, 0x1.72702ap-28f),
  p = fma(p, x, -0x1.8d4352p-28f), p = fma(p, x, -0x1.887b7ep-25f), p = fma(p, x, 0x1.ef0aacp-25f),
  p = fma(p, x, 0x1.5f6d44p-22f), p = fma(p, x, -0x1.1cea16p-21f), p = fma(p, x, -0x1.b19508p-18f),
  p = fma(p, x, 0x1.695e42p-14f), p = fma(p, x, -0x1.332d5ep-11f), p = fma(p, x, 0x1.b73e5cp-11f),
  p = fma(p, x, 0x1.5247fap-6f);
  return fma(p, x, -0x1.12599cp-3f);
}

// lgamma(1 + x) = x P(x); on [-0.5, 0.5]
__HEDDLE_MATH float lgamma1_polynomial(float x) {
  float p = -0x1.7af2d0p-3f;
  p = fma(p, x, 0x1.712fd8p-3f), p = fma(p, x, -0x1.6d83d8p-5f), p = fma(p, x, 0x1.0a127cp-4f),
  p = fma(p, x, -0x1.edebe2p-4f), p = fma(p, x, 0x1.0ca764p-3f), p = fma(p, x, -0x1.2511d8p-3f),
  p = fma(p, x, 0x1.5a5ed2p-3f), p = fma(p, x, -0x1.a8d33ep-3f), p = fma(p, x, 0x1.1516c0p-2f),
  p = fma(p, x, -0x1.9a4d0ep-2f), p = fma(p, x, 0x1.a51a62p-1f);
  return fma(p, x, -0x1.2788d0p-1f);
}
__HEDDLE_MATH double lgamma1_polynomial(double x) {
  double p = 0x1.dfe90dc172a0cp-3;
  p = fma(p, x, -0x1.ca7e1913ac146p-3), p = fma(p, x, -0x1.69fed97eceac8p-3),
  p = fma(p, x, 0x1.360b4a1d8ccbep-3), p = fma(p, x, 0x1.4a406726e17c7p-3),
  p = fma(p, x, -0x1.26874b0845d95p-3), p = fma(p, x, 0x1.094f5ba3a9982p-8),
  p = fma(p, x, -0x1.ed179143f135cp-7), p = fma(p, x, 0x1.e8b0df4d3fd8ap-5),
  p = fma(p, x, -0x1.e8f76d84a7a5fp-5), p = fma(p, x, 0x1.ba3fecf46ece2p-5),
  p = fma(p, x, -0x1.d9414c4f14cfbp-5), p = fma(p, x, 0x1.00be275cc60e7p-4),
  p = fma(p, x, -0x1.1185d8a19d7afp-4), p = fma(p, x, 0x1.248792c2ef96cp-4),
  p = fma(p, x, -0x1.3b156613536aap-4), p = fma(p, x, 0x1.556bb153344d9p-4),
  p = fma(p, x, -0x1.748c9774e8793p-4), p = fma(p, x, 0x1.9a01db54ea63dp-4),
  p = fma(p, x, -0x1.c8066d5e61a6fp-4), p = fma(p, x, 0x1.010b36c839dd8p-3),
  p = fma(p, x, -0x1.2703a1e3d74d0p-3), p = fma(p, x, 0x1.5b40cb0fb7126p-3),
  p = fma(p, x, -0x1.a8b9c17a96dd8p-3), p = fma(p, x, 0x1.151322ac7dca8p-2),
  p = fma(p, x, -0x1.9a4d55beab325p-2), p = fma(p, x, 0x1.a51a6625307d2p-1);
  return fma(p, x, -0x1.2788cfc6fb619p-1);
}

// lgamma(2 + x) = x P(x); on [-0.5, 0.5]
__HEDDLE_MATH float lgamma2_polynomial(float x) {
  float p = -0x1.3cd3a4p-12f;
  p = fma(p, x, 0x1.2902acp-11f), p = fma(p, x, -0x1.2fbf86p-10f), p = fma(p, x, 0x1.79938cp-9f),
  p = fma(p, x, -0x1.e464b0p-8f), p = fma(p, x, 0x1.51347cp-6f), p = fma(p, x, -0x1.13df9ep-4f),
  p = fma(p, x, 0x1.4a34ccp-2f);
  return fma(p, x, 0x1.b0ee60p-2f);
}
__HEDDLE_MATH double lgamma2_polynomial(double x) {
  double p = 0x1.2d320fa41a656p-22;
  p = fma(p, x, -0x1.3835de71deedcp-21), p = fma(p, x, 0x1.ece3c11527a9bp-21),
  p = fma(p, x, -0x1.08ee202f856efp-19), p = fma(p, x, 0x1.2650625c4fa25p-18),
  p = fma(p, x, -0x1.3d4e7861844c0p-17), p = fma(p, x, 0x1.5805dc3dd984fp-16),
  p = fma(p, x, -0x1.78d8e1ab918a9p-15), p = fma(p, x, 0x1.a127e63a167ddp-14),
  p = fma(p, x, -0x1.d3fd6b4b135e6p-13), p = fma(p, x, 0x1.0b36af1b9a928p-11),
  p = fma(p, x, -0x1.38ac5bfb353a2p-10), p = fma(p, x, 0x1.7add6eaea4ecfp-9),
  p = fma(p, x, -0x1.e404fc21dd138p-8), p = fma(p, x, 0x1.51322ac7d7c80p-6),
  p = fma(p, x, -0x1.13e001a557544p-4), p = fma(p, x, 0x1.4a34cc4a60fa7p-2);
  return fma(p, x, 0x1.b0ee6072093cep-2);
}

// 1 / gamma(1 + x) = 1 + x P(x); on [-0.5, 0.5]
__HEDDLE_MATH float rgamma_polynomial(float x) {
  float p = -0x1.1bb6b6p-10f;
  p = fma(p, x, 0x1.d16f4ap-8f), p = fma(p, x, -0x1.3be9fcp-7f), p = fma(p, x, -0x1.5985aep-5f),
  p = fma(p, x, 0x1.551320p-3f), p = fma(p, x, -0x1.581828p-5f), p = fma(p, x, -0x1.4fcf42p-1f);
  return fma(p, x, 0x1.2788d0p-1f);
}
__HEDDLE_MATH double rgamma_polynomial(double x) {
  double p = -0x1.aecfba2bb3dd9p-23;
  p = fma(p, x, 0x1.3182705412cbbp-20), p = fma(p, x, -0x1.50387d98bff2ap-20),
  p = fma(p, x, -0x1.51d658b34d540p-16), p = fma(p, x, 0x1.0c8ab2f2e4ad8p-13),
  p = fma(p, x, -0x1.c364d02f67a72p-13), p = fma(p, x, -0x1.317113a3c4d3cp-10),
  p = fma(p, x, 0x1.d919c5031db4ap-8), p = fma(p, x, -0x1.3b4af282dff8ap-7),
  p = fma(p, x, -0x1.59af103bf7ffcp-5), p = fma(p, x, 0x1.5512320b4337ap-3),
  p = fma(p, x, -0x1.5815e8fa28580p-5), p = fma(p, x, -0x1.4fcf4026afa26p-1);
  return fma(p, x, 0x1.2788cfc6fb61bp-1);
}

// lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x; on [0, 0.01562]
__HEDDLE_MATH float stirling_polynomial(float x) {
  float p = -0x1.6a1b3cp-9f;
  ;
  return fma(p, x, 0x1.555546p-4f);
}
__HEDDLE_MATH double stirling_polynomial(double x) {
  double p = -0x1.ac0c4c929c19cp-10;
  p = fma(p, x, 0x1.b6883e8f6574bp-11), p = fma(p, x, -0x1.380cf3da887b3p-11),
  p = fma(p, x, 0x1.a019fa0fae01ep-11), p = fma(p, x, -0x1.6c16c16b25907p-9);
  return fma(p, x, 0x1.5555555555544p-4);
}

} // namespace __heddle_math
