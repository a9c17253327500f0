(function_declaration) @item.function
(method_declaration) @item.function

; A group in parentheses goes by its first name, or by none.
(type_declaration . (_ name: (_) @name)) @item.type
(type_declaration) @item.type
(const_declaration . (const_spec . name: (_) @name)) @item.const
(var_declaration . (var_spec . name: (_) @name)) @item.const
[(const_declaration) (var_declaration)] @item.const

(import_declaration) @item.import
