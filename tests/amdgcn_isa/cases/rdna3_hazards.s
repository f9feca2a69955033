; chips: gfx1100
; result: (lane ^ 16) + 0x3e800000
v_rcp_f32 v2, 4.0
v_mov_b32 v3, 0
s_waitcnt_depctr 0xfff ; needs a wait for va_vdst after 'v_rcp_f32
v_add_nc_u32 v4, v0, v2
s_mov_b32 s4, 0x76543210
v_cmpx_eq_u32 v0, v0
v_mov_b32 v3, v3 ; needs a vector instruction after 'v_cmpx
v_permlanex16_b32 v1, v4, s4, 0xfedcba98
