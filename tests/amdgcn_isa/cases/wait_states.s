; chips: gfx942 gfx950
; result: 0x40000000 if lane % 16 else 0
v_mov_b32 v2, 4.0
v_sqrt_f32 v3, v2
s_nop 0 ; needs 1 wait states after 'v_sqrt_f32
v_mov_b32 v4, v3
s_nop 1 ; needs 2 wait states after 'v_mov_b32_e32 v4
v_mov_b32_dpp v1, v4 row_shr:1 bound_ctrl:1
v_cmp_eq_u32 vcc, v0, v0
s_nop 1 ; needs 2 wait states after 'v_cmp_eq_u32
v_cndmask_b32 v1, v2, v1, vcc
v_div_scale_f32 v5, vcc, v2, v2, v2
s_nop 3 ; needs 4 wait states after 'v_div_scale_f32
v_div_fmas_f32 v5, v2, v2, v2
v_add_u32_sdwa v6, v0, v0 dst_sel:WORD_1 dst_unused:UNUSED_PAD
s_nop 0 ; needs 1 wait states after 'v_add_u32_sdwa
v_mov_b32 v6, v6
v_mov_b32 v7, s2
s_nop 0 ; needs 1 wait states after 'v_mov_b32_e32 v7
v_readfirstlane_b32 s2, v7
s_branch next
s_endpgm
next:
s_nop 3 ; needs 5 wait states after 'v_readfirstlane_b32
global_store_dwordx4 v15, v[8:11], s[2:3] offset:512
s_nop 1 ; needs 2 wait states after 'global_store_dwordx4
v_mov_b32 v9, 0
v_mov_b32 v0, v0
v_cvt_f32_f64 v9, 0x40dd4a40
s_mov_b64 s[4:5], s[0:1]
s_load_dword s6, s[4:5], 0
s_nop 0 ; could not be replayed
s_load_dword s4, s[0:1], 0
