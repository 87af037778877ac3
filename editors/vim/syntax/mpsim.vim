" Highlights mpsim's circuit files in Vim and Neovim.
if exists("b:current_syntax")
  finish
endif

syntax keyword mpsimStatement circuit fsm logic import as for in if else test on emit and or not
syntax keyword mpsimStatement input output cell part let meta symbols start state accept enable
syntax keyword mpsimKind step sign spin linear ramp sigmoid bipolar bistable integrate real
syntax keyword mpsimSetting threshold init order scale dt temperature error
syntax keyword mpsimSetting leak bias floor reset subtract refractory prompted strict
syntax keyword mpsimSetting each all weight weights delay delays mask lag with within
syntax match mpsimArrow /->\|-|/
syntax match mpsimNumber /\<\d\w*\%(\.\d\w*\)\=/
syntax match mpsimComment /#.*/
syntax region mpsimString start=/"/ skip=/\\./ end=/"\|$/

highlight default link mpsimStatement Statement
highlight default link mpsimKind Type
highlight default link mpsimSetting Identifier
highlight default link mpsimArrow Special
highlight default link mpsimNumber Number
highlight default link mpsimComment Comment
highlight default link mpsimString String

let b:current_syntax = "mpsim"
