; A wildcard for the name makes this pattern ten times as slow to compile, so operators go without one.
(function_declaration "func" . (simple_identifier) @name) @item.function
(function_declaration) @item.function
(protocol_function_declaration "func" . (_) @name) @item.function
(init_declaration "init" @name body: (_)? @body) @item.function
(deinit_declaration "deinit" @name body: (_) @body) @item.function
(subscript_declaration "subscript" @name) @item.function
(property_declaration name: (_) @name computed_value: (_) @body) @item.function

(property_declaration name: (_) @name) @item.const
(protocol_property_declaration name: (_) @name) @item.const
(enum_entry name: (_) @name) @item.const
(typealias_declaration "typealias" . (_) @name) @item.type
(import_declaration) @item.import

(class_declaration "extension" name: (_) @name body: (_) @body) @item.impl
(class_declaration name: (_) @name body: (_) @body) @item.class
(protocol_declaration name: (_) @name body: (_) @body) @item.trait
