; chips: gfx1100 gfx1201
; result: 0x3f800001 + 0x3f7fffff + 0x3c01
v_mov_b32 v2, 0x30000000
s_round_mode 1
v_add_f32 v3, 1.0, v2
s_round_mode 7
v_sub_f32 v4, 1.0, v2
v_mov_b32 v5, 0
v_fma_mixlo_f16 v5, v3, 1.0, 0
s_round_mode 0
v_add3_u32 v1, v3, v4, v5
